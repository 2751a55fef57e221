import { assertEquals, assertThrows } from "@std/assert";
import { parse } from "@std/toml";
import { policyFor } from "../../lib/agents/gemini/policy.ts";
import { keepAccepted } from "../../lib/agents/gemini/verify.ts";
import { AgentError } from "../../lib/errors.ts";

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
