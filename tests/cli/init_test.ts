import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { scratchProject } from "../support/project.ts";

Deno.test("--init writes prompts that lint, run and gate", async () => {
  await using project = await scratchProject({ files: { "sub/a.txt": "a\n" } });
  assertEquals((await project.run(["--init"], { cwd: "sub" })).code, 0);
  assertEquals(JSON.parse((await project.run(["--check", "--json"])).stdout), []);

  project.useCommandAgent("cat");
  const hello = await project.run(["hello", "topic=testing"]);
  assertMatch(hello.stdout, /project "project".* tip on testing/);

  project.stage();
  project.useCommandAgent("grep -q 'commented-out code' && echo '**VERDICT: PASS**'");
  assertEquals((await project.run(["conventions", "--gate"])).code, 0);
  project.useCommandAgent("echo 'VERDICT: FAIL'");
  assertEquals((await project.run(["conventions", "--gate", "--no-cache"])).code, 1);
});

Deno.test("--init overwrites nothing, not even through a dangling link", async () => {
  await using project = await scratchProject({ files: { "prompts/commands/hello.md": "Mine" } });
  Deno.symlinkSync("../../elsewhere.md", project.path("prompts/commands/conventions.md"));
  const { code, stdout } = await project.run(["--init"]);
  assertEquals(code, 0);
  assertMatch(stdout, /kept +prompts\/commands\/hello.md/);
  assertEquals(project.read("prompts/commands/hello.md"), "Mine");
  assert(!project.exists("elsewhere.md") && project.exists("prompts/personas/maintainer.md"));
});

Deno.test("--init names a file that is in its way", async () => {
  await using project = await scratchProject({ files: { prompts: "A file" } });
  const { code, stderr } = await project.run(["--init"]);
  assertEquals(code, 1);
  assertStringIncludes(stderr, "no file has the name of one of its folders");
  assertEquals(project.read("prompts"), "A file");
});
