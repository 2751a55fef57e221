// The real CLIs as hosts, set up by `--setup` and nothing else.
import { assert, assertEquals, assertFalse, assertMatch, assertStringIncludes } from "@std/assert";
import { settlesWithin } from "../../lib/base/mod.ts";
import { type ModelApi, readsFile, startModelApi } from "../support/model_api.ts";
import { type Project, scratchProject } from "../support/project.ts";
import { type RealAgent, useRealAgents } from "../support/real_agents.ts";
import { open } from "../support/terminal.ts";
import { eventually } from "../support/wait.ts";

const FILES = {
  "prompts/commands/requirements.md": `---
context_providers: [session_history]
args: [scope]
---
Draft the requirements for [{{scope}}] from this talk:
{{history}}`,
  "prompts/commands/team/greet.md": "Greet {{who}}",
};

const RENDERED = new RegExp(
  String.raw`requirements for \[Bulk invite\] from this talk:\s+User: Admins add people\s+` +
    String.raw`Assistant: First reply\s+User: From a CSV file\s+Assistant: Second reply`,
);

async function hosted(host: RealAgent, api: ModelApi, ...options: string[]): Promise<Project> {
  const project = await scratchProject({ files: FILES });
  await useRealAgents(project, api, [host]);
  // What a user does by accepting Gemini's question about the folder.
  project.writeHome({
    ".gemini/trustedFolders.json": JSON.stringify({ [project.dir]: "TRUST_FOLDER" }),
  });
  project.env.GEMINI_CLI_NO_RELAUNCH = "true";
  assertEquals((await project.run(["--setup", host, ...options])).code, 0);
  return project;
}

Deno.test("acceptance 7: Slash-command intercept: /requirements in the Gemini REPL, after two turns", async () => {
  await using api = startModelApi(["First reply", "Second reply", "The requirements", "Greetings"]);
  await using project = await hosted("gemini", api);
  using terminal = await open(project, "gemini --model gemini-2.5-pro", { rows: 60 });
  await terminal.waitFor("1 MCP server");
  const say = async (message: string, reply: string) => {
    await terminal.waitFor(/Type your message(?![^]*esc to cancel)/);
    terminal.paste(message);
    await terminal.waitFor(`> ${message}`);
    // Gemini takes an Enter that closely follows a paste for a line break.
    const sent = api.request(api.requests.length);
    await eventually(
      () => (terminal.press("Enter"), settlesWithin(sent, 1000)),
      () => terminal.screen(),
    );
    await terminal.waitFor(reply);
  };
  await say("Admins add people", "First reply");
  await say("From a CSV file", "Second reply");
  assertEquals(api.requests[1].userText, "From a CSV file");
  await say('/requirements scope="Bulk invite"', "The requirements");
  assertMatch(api.requests[2].userText, RENDERED);
  await say("/team:greet who=Ada", "Greetings");
  assertStringIncludes(api.requests[3].userText, "Greet Ada");
});

Deno.test("acceptance 7: Slash-command intercept: /requirements in Claude Code, after two turns", async () => {
  await using api = startModelApi(["First reply", "Second reply", "The requirements"]);
  await using project = await hosted("claude", api);
  const say = async (message: string, ...flags: string[]) =>
    (await project.exec(["claude", "-p", message, ...flags])).stdout;
  await say("Admins add people");
  await say("From a CSV file", "--continue");
  assertEquals(await say('/requirements scope="Bulk invite"', "--continue"), "The requirements\n");
  assertMatch(
    api.requests[2].allText,
    /Bulk invite[^]*not repeated here|not repeated here[^]*Bulk invite/,
  );
  assertEquals(api.requests[2].allText.match(/From a CSV file/g)?.length, 1);

  const hostile = "it's $(touch a) `touch b` !`touch c`; touch d";
  await say(`/team:greet who="${hostile}"`);
  assertStringIncludes(api.requests[3].allText, `Greet ${hostile}`);
  assertFalse(["a", "b", "c", "d"].some((name) => project.exists(name)));
});

Deno.test("a file in our format among Claude Code's own commands is rendered", async () => {
  await using api = startModelApi("Done");
  await using project = await hosted("claude", api);
  project.write({
    ".claude/commands/plan-it.md": "<!--\nargs:\n  - name: scope\n-->\nPlan {{scope}} now.",
    ".claude/commands/plain.md": "Plain $ARGUMENTS",
  });
  await project.exec(["claude", "-p", "/plan-it scope=billing"]);
  assertStringIncludes(api.requests[0].allText, "Plan billing now.");
  await project.exec(["claude", "-p", "/plain words"]);
  assertEquals(api.requests[1].allText.match(/Plain words/g)?.length, 1);
});

Deno.test("Claude Code's model may read a rendered prompt that was too long to inline", async () => {
  await using api = startModelApi([
    ({ allText }) => readsFile(/saved to: (\S+)/.exec(allText)![1]),
    "Read",
  ]);
  await using project = await hosted("claude", api);
  project.write({
    "prompts/commands/team/greet.md": `${"A long line.\n".repeat(1500)}Greet {{who}}`,
  });
  await project.exec(["claude", "-p", "/team:greet who=Ada"]);
  assertStringIncludes(api.requests[1].toolResults[0], "Greet Ada");
});

const CALLS = [
  ["gemini", "mcp_prompt-run_run_prompt", "gemini-2.5-pro", []],
  ["claude", "mcp__prompt-run__run_prompt", "haiku", []],
  ["claude", "mcp__prompt-run__run_prompt", "haiku", ["--user"]],
] as const;

for (const [host, tool, model, scope] of CALLS) {
  const setup = ["--setup", host, ...scope].join(" ");
  Deno.test(`acceptance 8: MCP tool: after ${setup}, the CLI calls run_prompt and gets the answer`, async () => {
    await using api = startModelApi([
      { tool: { name: tool, input: { name: "team:greet", args: { who: "Ada" } } } },
      "Hello from the nested agent",
      "Passed on",
    ]);
    await using project = await hosted(host, api, "--agent", host, "--model", model, ...scope);
    const { code, stdout } = await project.exec([host, "--model", model, "-p", "Greet her"]);
    assertEquals([code, stdout.trim()], [0, "Passed on"]);
    const [, nested, last] = api.requests;
    assertStringIncludes(nested.userText, "Greet Ada");
    assert(last.toolResults[0].includes("Hello from the nested agent"), last.toolResults[0]);
    await project.assertNoProcesses();
  });
}
