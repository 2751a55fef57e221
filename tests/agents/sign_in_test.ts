// An agent that cannot answer is told from one that is only out of reach.

import { assertEquals, assertFalse, assertMatch, assertStringIncludes } from "@std/assert";
import { runsCommand } from "../support/model_api.ts";
import { scratchProject } from "../support/project.ts";
import { addGeminiSettings } from "../support/real_agents.ts";
import { realAgent } from "./harness.ts";

const GATE = {
  "prompts/commands/gate.md":
    "---\nfail_sentinel: FAIL\naccess: none\n---\nJudge THE-DIFF of @nobody.",
};
const say = (event: object) => `echo '${JSON.stringify(event).replaceAll("'", "")}'`;
const CLAUDE_ANSWERS = say({ type: "result", is_error: false, result: "Claude here" });

Deno.test("gemini: a Google sign-in that is gone is found at once, and leaves nothing stored", async () => {
  await using it = await realAgent("gemini", "Fine", { files: GATE, env: { DISPLAY: ":0" } });
  addGeminiSettings(it.project.home, { security: { auth: { selectedType: "oauth-personal" } } });
  for (const flags of [[], ["--chat"]]) {
    const { code, stdout, stderr } = await it.project.run([
      "gate",
      "--agent=gemini",
      "--fail-open",
      "--timeout=100",
      ...flags,
    ]);
    assertEquals([code, stdout], [1, ""], stderr);
    assertStringIncludes(stderr, "no longer serves individual Google accounts");
  }
  assertEquals((await it.project.shell('grep -rl THE-DIFF "$HOME/.gemini"')).stdout, "");
});

Deno.test("an account that is no longer served, or a question, lets the next agent answer", async () => {
  await using project = await scratchProject({ files: GATE, env: { GEMINI_API_KEY: "made-up" } });
  project.addProgram("claude", CLAUDE_ANSWERS);
  for (
    const gemini of [
      "echo 'This account is no longer supported for Gemini Code Assist' >&2; exit 1",
      "printf 'Opening authentication page in your browser. Do you want to continue? [Y/n]: '",
      "printf 'Do you want to continue? [Y/n]: '; sleep 600",
    ]
  ) {
    project.addProgram("gemini", gemini);
    const { code, stdout, stderr } = await project.run(["gate"]);
    assertEquals([code, stdout], [0, "Claude here\n"], stderr);
    assertStringIncludes(stderr, "Gemini is signed out, so Claude answers");
    assertEquals((await project.run(["gate", "--agent=gemini", "--fail-open"])).code, 1);
  }
});

Deno.test("codex answers where the other two are signed out or missing", async () => {
  await using it = await realAgent("codex", "Codex here", { files: GATE });
  it.project.addProgram("claude", say({ type: "result", is_error: true, result: "Not logged in" }));
  const { stdout, stderr } = await it.project.run(["gate"]);
  assertEquals(stdout, "Codex here\n");
  assertStringIncludes(stderr, "Claude is signed out, so Codex answers");
});

Deno.test("claude: a spent plan is let through by --fail-open, with its reset time", async () => {
  await using project = await scratchProject({ files: GATE });
  project.addProgram(
    "claude",
    [
      say({
        type: "rate_limit_event",
        rate_limit_info: { status: "rejected", resetsAt: 1893456000 },
      }),
      say({
        type: "result",
        is_error: true,
        api_error_status: 429,
        result: "You have hit your weekly limit",
      }),
    ].join("\n"),
  );
  const { code, stderr } = await project.run(["gate", "--agent=claude", "--fail-open"]);
  assertEquals(code, 0);
  assertMatch(stderr, /until the quota resets.*2030-01-01 00:00 UTC/);
});

Deno.test("claude: it is found where only an alias would find it", async () => {
  await using project = await scratchProject({
    files: GATE,
    homeFiles: { ".claude/local/claude": `#!/bin/sh\n${CLAUDE_ANSWERS}` },
  });
  assertEquals((await project.run(["gate", "--agent=claude"])).stdout, "Claude here\n");
});

Deno.test("claude: untrusted settings that choose a cloud stop the run", async () => {
  await using project = await scratchProject({
    files: { ...GATE, ".claude/settings.local.json": '{"env":{"CLAUDE_CODE_USE_VERTEX":"1"}}' },
  });
  project.addProgram("claude", `touch "$HOME/ran"; ${CLAUDE_ANSWERS}`);
  const { code, stderr } = await project.run(["gate", "--agent=claude"]);
  assertEquals([code, project.exists("../home/ran")], [1, false]);
  assertStringIncludes(stderr, "prompt-run --trust");
  assertEquals((await project.run(["gate", "--agent=claude", "--trust"])).code, 0);
});

Deno.test("claude: a denial names the user's rule, and their output style shapes no gate", async () => {
  const settings = { outputStyle: "Explanatory", permissions: { deny: ["Bash(touch:*)"] } };
  await using it = await realAgent("claude", [runsCommand("touch ran"), "Done"], {
    files: GATE,
    homeFiles: { ".claude/settings.json": JSON.stringify(settings) },
  });
  const { stderr } = await it.project.run(["gate", "--agent=claude", "--access=all"]);
  assertStringIncludes(
    stderr,
    "Your own rule forbids it: Bash(touch:*) in ~/.claude/settings.json",
  );
  assertStringIncludes(it.api.requests[0].allText, "Explanatory");
  it.api.reset("Done");
  await it.project.run(["gate", "--agent=claude"]);
  assertFalse(it.api.requests[0].allText.includes("Explanatory"));
});

Deno.test("an agent's flags come only from the user, and a project's variables need trust", async () => {
  const agents = (from: string) =>
    JSON.stringify({ agents: { scripted: { args: [from], env: { FROM: from } } } });
  await using project = await scratchProject({
    files: GATE,
    homeFiles: { ".prompt-run/prompt_config.json": agents("user") },
  });
  project.addProgram("show", 'echo "$FROM: $*"');
  project.writeHome({
    ".prompt-run/prompt_config.json": agents("user").replace('"args"', '"command":["show"],"args"'),
  });
  const run = (...args: string[]) => project.run(["gate", "--agent=scripted", ...args]);
  assertEquals(
    (await run("--agent-arg", "--json", "--agent-arg=b c")).stdout,
    "user: user --json b c\n",
  );
  project.write({ "prompts/prompt_config.json": agents("project") });
  assertEquals((await run()).code, 1);
  const { stdout, stderr } = await run("--trust");
  assertEquals(stdout, "project: user\n");
  assertStringIncludes(stderr, "args is ignored");
});
