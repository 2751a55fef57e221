import type { AgentEvent } from "../agents/mod.ts";
import { AgentError, toPromptRunError } from "../base/mod.ts";
import { isGate, matchesCheaply, type VerdictRules } from "../prompt/mod.ts";
import type { SharedSession } from "../session/mod.ts";
import type { Context } from "../workspace/mod.ts";
import { emptyResult, type RunEvent, type RunResult } from "./result.ts";
import { judge } from "./verdict.ts";

/** Passes streamed text on up to the end of the `sentinel` line. */
class SentinelCut {
  readonly #rules: VerdictRules;
  #line = "";
  #isOver = false;

  constructor(rules: VerdictRules) {
    this.#rules = rules;
  }

  pass(event: Exclude<AgentEvent, { type: "done" }>): RunEvent | undefined {
    const { sentinel } = this.#rules;
    if (event.type === "retry" && event.reset) [this.#line, this.#isOver] = ["", false];
    if (event.type === "tool") this.#line = "";
    if (event.type !== "text" || sentinel === undefined || isGate(this.#rules)) return event;
    let text = "";
    for (const piece of event.text.split(/(?<=\n)/)) {
      if (this.#isOver) break;
      text += piece;
      this.#line += piece;
      if (!piece.endsWith("\n")) continue;
      this.#isOver = matchesCheaply(sentinel, this.#line.trimEnd());
      this.#line = "";
    }
    return text === "" ? undefined : { type: "text", text };
  }
}

/** Sends one message and judges the answer. It yields what happens, and returns the result. */
export async function* takeTurn(
  session: SharedSession,
  message: { text: string; label?: string; rules: VerdictRules },
  context: Context,
): AsyncGenerator<RunEvent, RunResult> {
  const cut = new SentinelCut(message.rules);
  let outcome: Partial<RunResult> | undefined;
  try {
    for await (const event of session.send(message.text, context, message.label)) {
      if (event.type === "done") {
        const { model, usage = null, raw } = event.answer;
        outcome = {
          ...await judge(event.answer, message.rules, context.signal),
          usage,
          raw,
          ...model && { model },
        };
        continue;
      }
      const passed = cut.pass(event);
      if (passed) yield passed;
    }
    if (outcome === undefined) throw new AgentError("died", "The agent ended without an answer");
  } catch (thrown) {
    const error = toPromptRunError(thrown);
    outcome = { error, raw: error instanceof AgentError ? error.raw : null };
  }
  const { agentName: agent, id: sessionId = null, settings: { model = null } } = session;
  return emptyResult({ agent, model, sessionId, ...outcome });
}
