import { assertEquals, assertFalse, assertStringIncludes } from "@std/assert";
import { type Project, scratchProject } from "../support/project.ts";
import { eventually } from "../support/wait.ts";

const FILES = {
  "prompts/commands/brief.md": `---
context_providers: [session_history]
args:
  - name: topic
    required: true
---
Brief on {{topic}}.
{{history}}`,
  "prompts/commands/status.md": "Now: !`touch ran`",
  "README.md": "Not a prompt",
};

async function call(project: Project, prompt: string, more = {}, host = "gemini", env = {}) {
  const stdin = JSON.stringify({ cwd: project.dir, prompt, ...more });
  // The host's directory counts, not the hook's own.
  const outcome = await project.run(["--hook", host], { stdin, env, cwd: project.home });
  assertEquals([outcome.code, outcome.stderr], [0, ""]);
  return JSON.parse(outcome.stdout);
}

Deno.test("the hook lets messages, unknown commands, paths and nested runs pass", async () => {
  await using project = await scratchProject({ files: FILES });
  const messages = ["see /brief", "é".repeat(300_000), "/nonesuch x", "/README.md", "/../brief"];
  for (const prompt of messages) assertEquals(await call(project, prompt), {});
  assertEquals(await call(project, "/brief topic=x", {}, "gemini", { PROMPT_RUN_DEPTH: "1" }), {});
});

Deno.test("the hook renders with the last 25 turns, and arguments stay text", async () => {
  const records = Array.from({ length: 30 }, (_, turn) => (
    { id: `${turn}`, type: turn % 2 ? "gemini" : "user", content: `turn-${turn}.` }
  ));
  await using project = await scratchProject({
    files: { ...FILES, "chat.jsonl": records.map((record) => JSON.stringify(record)).join("\n") },
  });
  const { hookSpecificOutput: { hookEventName, additionalContext } } = await call(
    project,
    `/brief topic="it's $(touch x) {{history}}"\n--- Content from referenced files ---\ntopic=no`,
    { transcript_path: project.path("chat.jsonl") },
  );
  assertEquals(hookEventName, "BeforeAgent");
  assertStringIncludes(additionalContext, "Brief on it's $(touch x) {{history}}.\n");
  assertEquals(
    additionalContext.match(/turn-\d+\./g),
    records.slice(5).map(({ content }) => content),
  );
  assertFalse(project.exists("x"));
});

Deno.test("a prompt that cannot be rendered blocks the message, and says why", async () => {
  await using project = await scratchProject({ files: FILES });
  for (const [prompt, cause] of [["/brief", "topic"], ["/status", "prompt-run --trust"]]) {
    const { decision, reason } = await call(project, prompt);
    assertEquals(decision, "deny");
    assertStringIncludes(reason, cause);
  }
  assertFalse(project.exists("ran"));
});

Deno.test("a workflow is handed to the MCP tool", async () => {
  await using project = await scratchProject();
  const { hookSpecificOutput } = await call(project, "/review");
  assertStringIncludes(hookSpecificOutput.additionalContext, "run_prompt");
});

Deno.test("Claude's hook fills our stubs, and leaves Claude's own commands alone", async () => {
  await using project = await scratchProject({
    files: { ...FILES, ".claude/commands/native.md": "Native", "prompts/commands/c++.md": "Plus" },
  });
  await project.run(["--setup", "claude"]);
  const from = (command_source: string, prompt: string) => {
    const [command_name, command_args = ""] = prompt.slice(1).split(" ");
    return call(project, prompt, { command_source, command_name, command_args }, "claude");
  };
  assertStringIncludes(JSON.stringify(await from("projectSettings", "/c++")), "Plus");
  const { hookSpecificOutput } = await from("projectSettings", "/brief topic=a<b");
  assertStringIncludes(hookSpecificOutput.additionalContext, "Brief on a<b.");
  assertEquals(await from("projectSettings", "/native"), {});
  assertEquals(await from("plugin", "/brief"), {});
  Deno.removeSync(project.path("prompts/commands/brief.md"));
  const { decision, reason } = await from("projectSettings", "/brief");
  assertEquals(decision, "block");
  assertStringIncludes(reason, 'Cannot find prompt "brief"');
});

Deno.test("input that is no hook call is an error that does not block the host", async () => {
  await using project = await scratchProject();
  for (const stdin of ["", "null", '{"prompt": 1}']) {
    const { code, stdout, stderr } = await project.run(["--hook", "gemini"], { stdin });
    assertEquals([code, stdout], [1, ""]);
    assertStringIncludes(stderr, "prompt-run --setup gemini");
  }
});

Deno.test("a hook that the host gives up on leaves no process behind", async () => {
  await using project = await scratchProject({
    homeFiles: { ".prompt-run/commands/slow.md": "Wait: !`touch started; sleep 600`" },
  });
  const hook = project.spawn(["--hook", "gemini"], { stdin: '{"prompt": "/slow"}' });
  await eventually(() => project.exists("started"));
  hook.kill("SIGTERM");
  assertEquals((await hook.done).code, 143);
  await project.assertNothingLeft();
});
