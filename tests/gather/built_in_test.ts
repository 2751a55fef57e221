import { assertEquals, assertStringIncludes } from "@std/assert";
import { join } from "@std/path";
import { failureOf, provide, SECRETS } from "../review/support.ts";
import { scratchProject } from "../support/project.ts";

Deno.test("cwd gives the directory of the run", async () => {
  await using project = await scratchProject({ files: { "my app/x": "" } });
  const { values } = await provide(project, ["cwd"], { cwd: "my app" });
  assertEquals(values, { path: project.path("my app"), basename: "my app" });
});

Deno.test("an unknown provider is an error at the prompt's line", async () => {
  await using project = await scratchProject();
  const message = await failureOf(provide(project, ["git_dif"]));
  assertStringIncludes(
    message,
    'prompt.md:2: Cannot find provider "git_dif"\nDid you mean "git_diff"?',
  );
});

Deno.test("clipboard uses each tool, and passes over one with no desktop", async () => {
  await using project = await scratchProject();
  for (const tool of ["powershell.exe", "xsel", "xclip", "wl-paste", "pbpaste"]) {
    project.addProgram(tool, `printf 'from ${tool}'`);
    assertEquals((await provide(project, ["clipboard"])).values, { clip: `from ${tool}` });
  }
  Deno.removeSync(join(project.bin, "pbpaste"));
  project.addProgram("wl-paste", "echo 'Failed to connect to a Wayland server' >&2; exit 1");
  assertEquals((await provide(project, ["clipboard"])).values, { clip: "from xclip" });
});

Deno.test("clipboard tells nothing to read from a failure", async () => {
  await using project = await scratchProject();
  const { values, notes } = await provide(project, ["clipboard"]);
  assertEquals([values, notes], [{ clip: "" }, "There is no clipboard tool, so {{clip}} is blank"]);
  assertStringIncludes(await failureOf(provide(project, ["clipboard"], { gate: true })), "Install");
  project.addProgram("xclip", "echo 'Error: target STRING not available' >&2; exit 1");
  assertEquals((await provide(project, ["clipboard"])).values, { clip: "" });
  project.addProgram("xclip", "echo broken >&2; exit 1");
  assertStringIncludes(await failureOf(provide(project, ["clipboard"])), "xclip failed: broken");
  assertEquals((await provide(project, ["clipboard"], { args: { clip: "given" } })).values, {});
});

Deno.test("provider output is redacted unless that is turned off", async () => {
  await using project = await scratchProject();
  const [kind, secret] = SECRETS[1]!;
  project.addProgram("pbpaste", `printf ${secret}`);
  const { values, notes } = await provide(project, ["clipboard"]);
  assertEquals(values.clip, `[REDACTED:${kind}]`);
  assertStringIncludes(notes, "Redacted 1 secret in clipboard");
  assertEquals((await provide(project, ["clipboard"], { redact: false })).values.clip, secret);
});

Deno.test("workspace_memory takes 8 KiB of the nearest file, cut between characters", async () => {
  await using project = await scratchProject({ files: { "a/b/x": "" } });
  const memory = async () =>
    (await provide(project, ["workspace_memory"], { cwd: "a/b" })).values.memory;
  assertEquals(await memory(), "");
  project.write({ "../GEMINI.md": "above the project" });
  assertEquals(await memory(), "above the project");
  project.write({ "CLAUDE.md": `x${"😀".repeat(5000)}` });
  assertEquals(await memory(), `x${"😀".repeat(2047)}`);
  const wide = new Uint16Array([...`\uFEFF${"w".repeat(9000)}`].map((unit) => unit.charCodeAt(0)));
  project.write({ "a/GEMINI.md": new Uint8Array(wide.buffer) });
  assertEquals(await memory(), "w".repeat(8192));
});

Deno.test("a memory file that leads outside the project needs trust", async () => {
  await using project = await scratchProject({ homeFiles: { diary: "private" } });
  Deno.symlinkSync(join(project.home, "diary"), project.path("CLAUDE.md"));
  assertStringIncludes(await failureOf(provide(project, ["workspace_memory"])), "not trusted");
  const interaction = { askTrust: () => Promise.resolve(true) };
  const dry = await provide(project, ["workspace_memory"], { dryRun: true, interaction });
  assertEquals([dry.values, dry.warnings.length], [{}, 1]);
  await provide(project, ["workspace_memory"], { interaction });
  assertEquals((await provide(project, ["workspace_memory"])).values, { memory: "private" });
});

Deno.test("stdin that a provider took in counts as used", async () => {
  await using project = await scratchProject();
  const { consumed } = await provide(project, ["session_history"], { stdin: "User: hello" });
  assertEquals(consumed, ["previous_chat"]);
});

Deno.test("acceptance 4: Context providers inject their variables", async () => {
  await using project = await scratchProject({
    files: {
      "CLAUDE.md": "Remember this",
      "prompts/commands/t.md": "---\n" +
        "context_providers: [git_diff, session_history, cwd, clipboard, workspace_memory]\n" +
        "---\n{{path}}|{{basename}}|{{clip}}|{{memory}}|{{history}}|{{diff}}",
    },
  });
  project.addProgram("pbpaste", "printf Copied");
  project.git("add", "CLAUDE.md");
  const { stdout } = await project.run(["t", "transcript=User: Hi", "--dry-run"]);
  const [head, diff] = stdout.split("diff --git");
  assertEquals(head, `${project.dir}|project|Copied|Remember this|User: Hi|`);
  assertEquals(diff?.includes("\n+Remember this"), true);
});
