import { assertEquals, assertMatch } from "@std/assert";
import {
  findPrompt,
  findPromptOrFile,
  listPrompts,
  STUB_MARKER,
  tryFindPrompt,
} from "../../lib/workspace/mod.ts";
import { scratchProject } from "../support/project.ts";

Deno.test("acceptance 1: Lookup parity", async () => {
  await using project = await scratchProject();
  const order = [
    "a/.claude/commands/explain.md",
    ".claude/commands/explain.md",
    "../.claude/commands/explain.md",
    "../home/.claude/commands/explain.md",
    "a/prompts/commands/explain.md",
    "prompts/commands/explain.md",
    ".claude/skills/explain/SKILL.md",
    ".gemini/commands/explain.toml",
    ".swissarmyhammer/prompts/explain.md",
    "../home/.claude/skills/explain/SKILL.md",
    "../home/.gemini/commands/explain.toml",
    "../home/.swissarmyhammer/prompts/explain.md",
    "../home/.prompt-run/commands/explain.md",
    "prompts/workflows/explain.md",
    "../home/.prompt-run/workflows/explain.md",
  ].map((path) => project.path(path));
  project.write(Object.fromEntries(order.map((path) => [path, "x"])));
  const { workspace } = project.context({ cwd: "a" });
  for (const path of [...order, "built-in:commands/explain.md"]) {
    assertEquals(findPrompt(workspace, "explain").path, path);
    assertEquals(listPrompts(workspace).find(({ name }) => name === "explain")?.path, path);
    if (order.includes(path)) Deno.removeSync(path);
  }
});

Deno.test("a name has three spellings, and is never a way out", async () => {
  await using project = await scratchProject({
    files: {
      ".claude/commands/a/b.c.md": "x",
      ".claude/commands/x:y.md": "x",
      ".claude/secret.md": "x",
      "own.md": "x",
    },
  });
  const { workspace } = project.context();
  for (const name of ["a:b.c", "/a:b.c", "a/b.c"]) {
    assertEquals(findPrompt(workspace, name).name, "a:b.c");
  }
  assertEquals(findPrompt(workspace, "x:y").name, "x:y");
  for (const name of ["../secret", "..:secret", "own.md", project.path("own.md"), ""]) {
    assertEquals(tryFindPrompt(workspace, name), undefined, name);
  }
  assertEquals(findPromptOrFile(workspace, "own.md").path, project.path("own.md"));
});

Deno.test("READMEs, partials and stubs are no commands", async () => {
  await using project = await scratchProject({
    files: {
      ".claude/commands/README.md": "x",
      ".claude/commands/explain.md": `<!-- ${STUB_MARKER} -->`,
      ".swissarmyhammer/prompts/_bit.md": "x",
      ".swissarmyhammer/prompts/bit.md": "{% partial %}x",
    },
  });
  assertEquals(
    listPrompts(project.context().workspace).filter(({ origin }) => origin !== "built-in"),
    [],
  );
});

Deno.test("linked files and folders work, and dangling links and loops do no harm", async () => {
  await using project = await scratchProject({
    files: { "lib/x.md": "x", ".claude/commands/real.md": "x" },
  });
  const links = {
    "folder": "../../lib",
    "file.md": "../../lib/x.md",
    "gone.md": "nowhere",
    "loop": ".",
    "up": "../..",
    "self": "self",
  };
  for (const [name, target] of Object.entries(links)) {
    Deno.symlinkSync(target, project.path(".claude/commands", name));
  }
  const { code, stdout } = await project.run(["--list", "--json"]);
  const names = JSON.parse(stdout).filter(({ path }: { path: string }) => path.startsWith("/")).map(
    ({ name }: { name: string }) => name,
  );
  assertEquals([code, names], [0, ["file", "folder:x", "real"]]);
});

Deno.test("an unknown name says where it looked, and suggests the nearest", async () => {
  await using project = await scratchProject();
  assertEquals(await project.run(["explian"]), {
    code: 1,
    stdout: "",
    stderr:
      'error: Cannot find prompt "explian"\nDid you mean "explain"? "prompt-run --list" shows them all.\n' +
      "Looked in: .claude/commands, ~/.claude/commands, prompts/commands, ~/.prompt-run/commands and the built-in prompts.\n",
  });
  assertMatch((await project.run(["code-review"])).stderr, /Did you mean "dev:code-review"/);
});

Deno.test({
  name: "a folder that another user planted above the project is skipped",
  ignore: Deno.uid() !== 0,
  async fn() {
    await using project = await scratchProject({ files: { "../.claude/commands/t.md": "x" } });
    const { workspace } = project.context();
    assertEquals(tryFindPrompt(workspace, "t")?.origin, "project");
    Deno.chownSync(project.path("../.claude/commands"), 4242, 4242);
    assertEquals(tryFindPrompt(workspace, "t"), undefined);
  },
});

Deno.test("without git, the project is the nearest folder with a tree, below home", async () => {
  await using project = await scratchProject({
    git: false,
    files: { "prompts/x": "", "a/b/x": "" },
    homeFiles: { ".claude/x": "", "notes/x": "" },
  });
  assertEquals(project.context({ cwd: "a/b" }).workspace.root, project.dir);
  assertEquals(project.context({ cwd: "../home/notes" }).workspace.root, `${project.home}/notes`);
});
