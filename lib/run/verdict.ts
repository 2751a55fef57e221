import type { Answer } from "../agents/mod.ts";
import { AgentError, markFences, PromptRunError } from "../base/mod.ts";
import { isGate, matchEach, type Pattern, type VerdictRules } from "../prompt/mod.ts";
import type { RunResult } from "./result.ts";

/** What an answer comes to. */
export type Judgement = Pick<RunResult, "text" | "verdict" | "ended" | "error">;

interface Line {
  text: string;
  /** The message that it is in, and its place there. */
  message: number;
  index: number;
  fenced: boolean;
}

const FAILURE_WORD = /(?<![A-Za-z])FAIL(ED)?(?![A-Za-z])/;

async function matching(
  pattern: Pattern | undefined,
  lines: Line[],
  signal: AbortSignal,
): Promise<Line[]> {
  if (pattern === undefined) return [];
  const matches = await matchEach(pattern, lines.map(({ text }) => text.trimEnd()), signal);
  return lines.filter((_, index) => matches[index] !== undefined);
}

/** Judges the model's finished text, line by line. A fail beats a pass. */
export async function judge(
  { messages, toolCalls, raw }: Pick<Answer, "messages" | "toolCalls" | "raw">,
  rules: VerdictRules,
  signal: AbortSignal,
): Promise<Judgement> {
  const lastSpoken = messages.findLastIndex((message) => /\S/.test(message));
  if (lastSpoken === -1 && toolCalls === 0) {
    const error = new AgentError("empty", "The agent gave an empty answer", {
      raw,
      hint: "Try again, or try another model.",
    });
    return { text: "", verdict: null, ended: false, error };
  }
  const gate = isGate(rules);
  const lines = !gate && !rules.sentinel ? [] : messages.flatMap((whole, message) => {
    const texts = whole.split("\n");
    const fences = markFences(texts);
    return texts.map((text, index) => ({ text, message, index, fenced: fences[index] ?? false }));
  });
  const marks = await matching(rules.sentinel, lines, signal);
  const [end] = marks;
  const [failure] = rules.fail
    ? await matching(rules.fail, lines, signal)
    : marks.slice(0, gate ? undefined : 1).filter(({ text }) => FAILURE_WORD.test(text));
  if (!gate) {
    const text = end
      ? (messages[end.message] ?? "").split("\n", end.index + 1).join("\n")
      : messages[lastSpoken] ?? "";
    return { text, verdict: end ? (failure ? "fail" : "pass") : null, ended: end !== undefined };
  }
  const text = messages.slice(
    Math.max(0, Math.min(failure?.message ?? Infinity, lastSpoken)),
    lastSpoken + 1,
  ).join("\n\n");
  const final = lines.filter(({ message, fenced }) => message === messages.length - 1 && !fenced);
  const saysPass = (await matching(rules.pass, final, signal)).length > 0;
  const ended = rules.sentinel ? end !== undefined : failure !== undefined || saysPass;
  if (failure) return { text, verdict: "fail", ended };
  if (rules.pass ? saysPass : lastSpoken !== -1) return { text, verdict: "pass", ended };
  const cause = rules.pass
    ? `no line of its final message matches ${rules.pass.written}`
    : "it has no text";
  const error = new PromptRunError("no-verdict", `The answer gives no verdict: ${cause}`, {
    hint:
      "That is no rejection, but no pass either. Run it again, or make the prompt ask for that line.",
  });
  return { text, verdict: null, ended, error };
}
