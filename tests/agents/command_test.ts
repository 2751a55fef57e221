import { assert, assertEquals, assertRejects, assertStringIncludes } from "@std/assert";
import { familyOfModel } from "../../lib/agents/mod.ts";
import { InterruptedError, PromptRunError } from "../../lib/base/mod.ts";
import { scratchProject } from "../support/project.ts";
import { driver, failsWith, send } from "./harness.ts";

Deno.test("a command agent gets the text on stdin, and answers on stdout", async () => {
  await using project = await scratchProject();
  project.useCommandAgent("cat");
  const text = `/x @y $1 \r\n${"é😀".repeat(300_000)}\n`;
  assertEquals((await driver(project, "scripted").ask(text)).answer.messages, [text]);
});

Deno.test("a command agent is sent the conversation each turn, less failed turns", async () => {
  await using project = await scratchProject();
  project.useCommandAgent("cat > seen; grep -q Break seen && exit 1; echo Reply");
  await using session = await driver(project, "scripted").open({
    conversation: true,
    memory: "RULE",
  });
  await send(session, "First");
  assertEquals(project.read("seen"), "RULE\n\nFirst");
  await failsWith(send(session, "Break"), "died", "exited with status 1");
  await send(session, "Second");
  assert(project.read("seen").startsWith("RULE\n\n"));
  assert(project.read("seen").endsWith("User: First\n\nAssistant: Reply\n\nUser: Second"));
});

Deno.test("a command agent's failure is never an answer, nor an outage", async () => {
  await using project = await scratchProject();
  const { ask } = driver(project, "scripted");
  project.useCommandAgent("echo VERDICT: PASS; echo 'fetch failed: 500' >&2; exit 2");
  await failsWith(ask("Go"), "died", 'Agent "scripted" exited with status 2: fetch failed: 500');
  project.useCommandAgent("echo VERDICT: PASS; kill -9 $$");
  await failsWith(ask("Go"), "died", "SIGKILL");
  project.useCommandAgent("yes");
  await failsWith(ask("Go"), "cut-short", "16 MiB");
  Deno.removeSync(`${project.bin}/scripted-agent`);
  await failsWith(ask("Go"), "missing", "scripted-agent");
  await project.assertNothingLeft();
});

Deno.test("an abort ends a command agent and all that it started", async () => {
  await using project = await scratchProject();
  project.useCommandAgent("(setsid sleep 600 &); echo Started; sleep 600");
  await using session = await driver(project, "scripted").open();
  const stop = new AbortController();
  await assertRejects(async () => {
    for await (const _ of session.send("Go", stop.signal)) stop.abort(new InterruptedError());
  }, InterruptedError);
  await project.assertNothingLeft();
});

Deno.test("an agent that is unknown, or has no command, is a usage error", async () => {
  await using project = await scratchProject({
    homeFiles: { ".prompt-run/prompt_config.json": '{"agents":{"local":{"model":"x"}}}' },
  });
  const typo = await assertRejects(driver(project, "cluade").agent, PromptRunError, '"cluade"');
  assertStringIncludes(typo.details.hint ?? "", 'Did you mean "claude"?');
  const bare = await assertRejects(driver(project, "local").agent, PromptRunError, 'no "command"');
  assertEquals(bare.details.path, `${project.home}/.prompt-run/prompt_config.json`);
});

Deno.test("a model's id tells its family", () => {
  const ids = {
    claude: ["haiku", "Sonnet", "opus[1m]", "claude-opus-4-1", "us.anthropic.claude-3", "fable"],
    gemini: ["gemini-2.5-pro", "models/gemini-3-flash", "auto-gemini-3", "flash-lite"],
    codex: ["gpt-5", "o3"],
    other: ["qwen3", "professor", ""],
  };
  for (const [family, list] of Object.entries(ids)) {
    for (const id of list) assertEquals(familyOfModel(id) ?? "other", family, id);
  }
});
