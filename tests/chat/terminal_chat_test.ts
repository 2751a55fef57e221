import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { scratchProject } from "../support/project.ts";
import { open } from "../support/terminal.ts";
import { eventually } from "../support/wait.ts";
import { promptAfter, PROMPTS, useObedientAgent } from "./support.ts";

const lastLine = (text = "") => text.split("\n").at(-1);

Deno.test("acceptance 3: Interactive arg gather: asked on a terminal, even while --stdin - is a pipe", async () => {
  const ask = `---
interactive: true
args:
  - { name: scope, description: What it is about, strategy: ask }
  - { name: size, strategy: ask, default: small, choices: [small, large] }
---
say {{scope}}, {{size}}, {{previous_chat}}`;
  await using project = await scratchProject({ files: { "prompts/commands/ask.md": ask } });
  useObedientAgent(project);
  using terminal = await open(
    project,
    'printf piped | prompt-run ask --stdin - > out; echo "exit $?"; read -r next; echo "got $next"',
  );
  await terminal.waitFor("What it is about\nscope:");
  terminal.type("Bulk invite\n");
  await terminal.waitFor("One of: small, large\nsize [small]:");
  terminal.type("\n");
  await terminal.waitFor("exit 0");
  assertEquals(project.read("out"), "Bulk invite, small, piped\n");
  terminal.type("for the shell\n");
  await terminal.waitFor("for the shell\ngot for the shell");
});

Deno.test("a chat goes on at the terminal after a pipe gave its input", async () => {
  await using project = await scratchProject({ files: PROMPTS });
  const agent = useObedientAgent(project);
  using terminal = await open(project, "echo notes | prompt-run workshop scope=x --stdin -");
  await promptAfter(terminal, "answer 0");
  terminal.type("say ### END\n");
  assertEquals(await terminal.exitCode(), 0);
  assertStringIncludes(agent.requests()[0]!, "notes");
});

Deno.test("editing, recall, completion and a paste work on a narrow terminal", async () => {
  await using project = await scratchProject({ files: PROMPTS });
  const agent = useObedientAgent(project);
  using terminal = await open(project, ["--chat"], { columns: 21, rows: 8 });
  await promptAfter(terminal, "Chatting");
  const wide = "日本語".repeat(8);
  terminal.type(`${wide}x`);
  await terminal.waitFor("x");
  terminal.press("BSpace", "C-a");
  terminal.type("é");
  await terminal.waitFor("> é日本語日本語日本\n語日本語日本語日本語\n日本語日本語");
  terminal.press("Enter");
  assertMatch(await promptAfter(terminal, "answer 0"), new RegExp(`ends.\\n> é${wide}\\nanswer 0`));

  terminal.press("Up");
  terminal.type("!\n");
  await promptAfter(terminal, "answer 1");
  assertEquals(lastLine(agent.requests()[1]), `User: é${wide}!`);

  const dump = Array.from({ length: 3000 }, (_, index) => `\tline ${index}`).join("\n");
  terminal.paste(dump);
  await terminal.waitFor("[pasted 3,000");
  terminal.press("Enter");
  await promptAfter(terminal, "answer 2");
  assert(agent.requests()[2]?.endsWith(dump));

  terminal.type("/works\t\t");
  await terminal.waitFor("> /workshop scope=");
  terminal.press("C-c");
  terminal.type("/workshop\n");
  await terminal.waitFor(/scope:$/);
  terminal.type("tabs\n");
  await promptAfter(terminal, "answer 3");
  assertStringIncludes(agent.requests()[3]!, "Lead a workshop on tabs.");
  terminal.press("C-d");
  assertEquals([await terminal.exitCode(), agent.requests().length], [0, 4]);
});

Deno.test("Ctrl-C stops the turn alone, and what is typed during one is sent next", async () => {
  await using project = await scratchProject();
  const agent = useObedientAgent(project);
  using terminal = await open(project, ["--chat"]);
  await promptAfter(terminal, "Chatting");
  terminal.type("wait\n");
  await eventually(() => agent.requests().length === 1);
  terminal.press("C-c");
  await promptAfter(terminal, "Stopped");

  terminal.type("wait\n");
  await eventually(() => agent.requests().length === 2);
  terminal.type("next\nhalf a li");
  project.write({ go: "" });
  await terminal.waitFor("released\n\n> next\nanswer 2\n\n> half a li");
  assertMatch(agent.requests()[1]!, /<earlier_turns>\nUser: wait\n[^]*stopped this answer/);
  terminal.press("C-u", "C-d");
  assertEquals(await terminal.exitCode(), 0);
  await project.assertNoTempFiles();
});

Deno.test("after a dead agent, Enter sends the message again and Ctrl-C drops it", async () => {
  await using project = await scratchProject();
  const agent = useObedientAgent(project);
  using terminal = await open(project, ["--chat"]);
  await promptAfter(terminal, "Chatting");
  terminal.type("crash once\n");
  await promptAfter(terminal, "Enter sends it again");
  terminal.type("\n");
  await promptAfter(terminal, "recovered");

  Deno.removeSync(project.path("crashed"));
  terminal.type("crash once\n");
  await terminal.waitFor(/recovered[^]*Enter sends it again[^]*\n>$/);
  terminal.press("C-c");
  await promptAfter(terminal, "dropped");
  terminal.type("\n/exit\n");
  assertEquals([await terminal.exitCode(), agent.requests().length], [1, 3]);
});

const ENDINGS: [name: string, code: number, keys: string[]][] = [
  ["Ctrl-D", 0, ["C-d"]],
  ["Ctrl-C twice", 130, ["C-c", "C-c"]],
  ["SIGTERM", 143, []],
];

for (const [name, code, keys] of ENDINGS) {
  Deno.test(`the terminal is restored after ${name}`, async () => {
    await using project = await scratchProject();
    useObedientAgent(project);
    using terminal = await open(
      project,
      `stty -g > before; sh -c 'echo $$ > pid; exec prompt-run --chat'; code=$?; stty -g > after
       echo "exit $code"; head -n 1 > pasted`,
    );
    await promptAfter(terminal, "Chatting");
    if (keys.length > 0) terminal.press(...keys);
    else Deno.kill(Number(project.read("pid")), "SIGTERM");
    await terminal.waitFor(`exit ${code}`);
    terminal.paste("unmarked\n");
    await terminal.exitCode();
    assertEquals([project.read("after"), project.read("pasted")], [
      project.read("before"),
      "unmarked\n",
    ]);
  });
}

Deno.test("closing the terminal during a turn leaves no process", async () => {
  await using project = await scratchProject();
  const agent = useObedientAgent(project);
  using terminal = await open(project, ["--chat"]);
  await promptAfter(terminal, "Chatting");
  terminal.type("wait\n");
  await eventually(() => agent.requests().length === 1);
  terminal.close();
  await project.assertNothingLeft();
});

Deno.test("a project's shell command is shown, and runs after a yes", async () => {
  const files = { "prompts/commands/shell.md": "say !`echo ran # \x1b[8mhidden`" };
  await using project = await scratchProject({ files });
  useObedientAgent(project);
  using terminal = await open(project, ["shell"]);
  assertStringIncludes(await terminal.waitFor("[y/N]"), "echo ran # \\x1b[8mhidden");
  terminal.type("y\n");
  assertEquals([await terminal.exitCode(), lastLine(terminal.screen())], [0, "ran"]);
});
