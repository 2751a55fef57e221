import { assertEquals, assertThrows } from "@std/assert";
import { parse } from "@std/toml";
import { policyFor } from "../../lib/agents/gemini/policy.ts";
import { acceptedResponses } from "../../lib/agents/gemini/stored_chat.ts";
import { keepAccepted } from "../../lib/agents/gemini/verify.ts";
import { AgentError } from "../../lib/base/mod.ts";

Deno.test("allowed-tools never become a wider rule on Gemini", () => {
  const narrow = ["Edit(docs/**)", "WebFetch(domain:a.example)", "Bash(git * --dry-run)", "Bash()"];
  const allowedTools = [...narrow, "Bash(git add:*)", "Bash(ls a.b)", "mcp__db__query", "Task"];
  const { toml, dropped } = policyFor({ allowedTools });
  const allow = { decision: "allow", priority: 1 };
  assertEquals(dropped, narrow);
  assertEquals((parse(toml).rule as object[]).slice(1), [
    { toolName: "run_shell_command", commandPrefix: "git add", ...allow },
    { toolName: "run_shell_command", commandRegex: 'ls a\\.b"', ...allow },
    { mcpName: "db", toolName: "query", ...allow },
  ]);
});

Deno.test("an answer is held against Gemini's stored chat", () => {
  const kept = (messages: string[], ...accepted: Record<string, unknown>[]) =>
    keepAccepted({ messages, toolCalls: 0, raw: null }, accepted).messages;
  const call = { toolCalls: [{ id: "1" }] };

  assertEquals(kept(["<!-- a -->\nText\n"], { content: "Text" }), ["<!-- a -->\nText\n"]);
  assertEquals(
    kept(["Lost.Looking", "PASSFAIL"], { content: "Looking", ...call }, { content: "FAIL" }),
    ["Looking", "FAIL"],
  );
  assertEquals(kept(["New"], { content: "An earlier turn" }, { content: "New" }), ["New"]);
  assertThrows(() => kept(["PASSPASS"]), AgentError, "every attempt broke off");
  assertThrows(() => kept(["Looking", ""], { content: "Looking", ...call }), AgentError, "never");
  const tokens = { output: 60_000, thoughts: 5535 };
  assertThrows(() => kept(["PASS"], { content: "PASS", tokens }), AgentError, "MAX_TOKENS");
});

Deno.test("a stored chat gives this turn's responses, less any attempt that broke off", () => {
  const log = [
    { id: "a", type: "gemini", content: "Earlier", timestamp: "1" },
    { id: "b", type: "gemini", content: "Looking", timestamp: "2" },
    { id: "b", type: "gemini", content: "Looking", timestamp: "2", toolCalls: [{ id: "t" }] },
    { id: "c", type: "gemini", content: "Broken", timestamp: "3" },
    { id: "d", type: "gemini", content: "Whole", timestamp: "4" },
  ].map((record) => JSON.stringify(record)).join("\n");
  const texts = acceptedResponses(`${log}\n{"id":"torn`, "2")?.map(({ content }) => content);
  assertEquals(texts, ["Looking", "Whole"]);
  assertEquals(acceptedResponses(log, "5"), undefined);
});
