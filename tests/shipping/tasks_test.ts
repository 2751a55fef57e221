import { assert, assertEquals, assertMatch, assertRejects } from "@std/assert";
import { VERSION } from "../../lib/base/mod.ts";
import { compile } from "../../scripts/compile.ts";
import { summarize, tallyOf } from "../../scripts/suite.ts";
import { quietly } from "../../scripts/support.ts";
import { REPOSITORY } from "../support/product.ts";
import { programPath, scratchProject } from "../support/project.ts";

const offline = { ignore: !programPath("micromamba") };

const task = (cwd: string, ...args: string[]) =>
  quietly([Deno.execPath(), "task", "-q", "--config", `${REPOSITORY}/deno.json`, ...args], {
    cwd,
    env: { INIT_CWD: cwd },
  });

Deno.test("a released archive installs, and gates a change with no home", offline, async () => {
  await using project = await scratchProject();
  await task(project.base, "release", "--offline", "--output", "release");
  project.allow(programPath("sha256sum") ? "sha256sum" : "shasum");
  const install = `sh "$script" --prefix ../usr ../release/prompt-run-${VERSION}-*.tar.gz`;
  const installed = await project.shell(install, { env: { script: `${REPOSITORY}/install.sh` } });
  assertEquals(installed.code, 0, installed.stderr);
  assertMatch((await project.shell("tar -tvzf ../release/*.gz prompt-run")).stdout, /^-rwxr-xr-x/);
  const notices = (await project.shell("tar -xzOf ../release/*.gz THIRD_PARTY_NOTICES")).stdout;
  const termsOf = (name: string) =>
    notices.split(/^={80}\n/m).find((section) => section.startsWith(name)) ?? "";
  // One imported, one that it needs, one inlined in another, and those with no licence file.
  for (const name of ["liquidjs ", "zod ", "ajv ", "deno-std ", "Deno, "]) {
    assertMatch(termsOf(name), /Copyright[^]*Permission is hereby granted/, name);
  }
  assertMatch(termsOf("@humanwhocodes/momoa "), /END OF TERMS AND CONDITIONS/);
  assertEquals(termsOf("fast-check "), "");

  project.addProgram(
    "gemini",
    "grep -q '[0-9] +BUG' && echo 'VERDICT: FAIL' || echo 'VERDICT: PASS'",
  );
  for (const [text, code] of [["BUG", 1], ["fine", 0]] as const) {
    project.stage({ "a.txt": `${text}\n` });
    const env = { HOME: undefined, DENO_DIR: undefined };
    const outcome = await project.shell("../usr/bin/prompt-run dev:pre_commit", { env });
    assertEquals(outcome.code, code, outcome.stderr);
    assertMatch(outcome.stdout, /VERDICT/);
  }
});

Deno.test("the offline build refuses syntax that its runtime lacks", offline, async () => {
  await using project = await scratchProject({
    files: { "new.ts": "{ using file = Deno.openSync('x'); console.log(file); }", "old": "kept" },
  });
  const build = { entry: project.path("new.ts"), output: project.path("old"), offline: true };
  await assertRejects(() => compile(build), Error, "cannot run new.js");
  assertEquals(project.read("old"), "kept");
});

Deno.test("deno task start runs in the caller's directory", async () => {
  await using project = await scratchProject({ files: { "here.md": "Say {{word}}\n" } });
  const output = await task(project.dir, "start", "./here.md", "word=it's $HOME", "--dry-run");
  assertEquals(output.trim(), "Say it's $HOME");
});

Deno.test("the demo blocks a commit and then accepts it", async () => {
  const output = await task(REPOSITORY, "demo");
  assertMatch(output, /^.*stand-in/);
  assertMatch(output, /users\.js:2: error[^]*was blocked[^]*was accepted/);
});

Deno.test("the closing line never turns a broken run into a pass", () => {
  const passing = tallyOf(
    "\x1b[32mok\x1b[0m | 7 passed (2 steps) | 0 failed | 1 ignored (3s)",
    true,
  );
  assertEquals(summarize([passing]), { line: "7 passed, 0 failed, 1 skipped", success: true });
  const failing = tallyOf("FAILED | 1 passed | 2 failed (3 steps) (1s)", false);
  assertEquals(summarize([passing, failing]).line, "8 passed, 2 failed, 1 skipped");
  assert(!summarize([passing, tallyOf("ok | 1 passed | 0 failed", false)]).success);
  assert(!summarize([passing, tallyOf("a test called exit", true)]).success);
  assert(!summarize([tallyOf("ok | 0 passed | 0 failed | 9 filtered out", true)]).success);
});
