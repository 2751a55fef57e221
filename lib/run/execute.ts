import type { AgentEvent, Usage } from "../agents/mod.ts";
import { AgentError, type PromptRunError, toPromptRunError } from "../base/mod.ts";
import { isBlank, isGate, matchesCheaply, type VerdictRules } from "../prompt/mod.ts";
import {
  type PreparedRun,
  type RunOptions,
  type SessionStart,
  type Settings,
  SharedSession,
} from "../session/mod.ts";
import type { Context } from "../workspace/mod.ts";
import { cacheKey, cachePass, readCachedPass } from "./cache.ts";
import { finish } from "./finish.ts";
import { runParts } from "./parts.ts";
import { emptyResult, type RunEvent, type Running, type RunResult } from "./result.ts";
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
async function* takeTurn(
  session: SharedSession,
  message: { text: string; label?: string; rules: VerdictRules },
  context: Context,
): Running {
  const cut = new SentinelCut(message.rules);
  let outcome: Partial<RunResult> | undefined;
  let spent: Usage | null = null;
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
      if (event.type === "usage") spent = event.usage;
      const passed = cut.pass(event);
      if (passed) yield passed;
    }
    if (outcome === undefined) throw new AgentError("died", "The agent ended without an answer");
  } catch (thrown) {
    const error = toPromptRunError(thrown);
    outcome = { error, usage: spent, raw: error instanceof AgentError ? error.raw : null };
  }
  const { agentName: agent, id: sessionId = null, settings: { model = null } } = session;
  return emptyResult({ agent, model, sessionId, ...outcome });
}

/** A gate is never swayed by a conversation, and other settings need another process. */
export function joins(prepared: PreparedRun, shared: SharedSession): boolean {
  if (shared.owner === prepared) return prepared.bodies.length === 1;
  if (prepared.session === undefined || isGate(prepared.prompt.metadata.rules)) return false;
  const essence = ({ agent, model, access, allowedTools, mode, system }: Settings): string =>
    JSON.stringify([agent.name, model, access, allowedTools, mode, system]);
  return essence(prepared.session.settings) === essence(shared.settings);
}

/** Whether the model could not be reached: a 429, a 5xx, no connection or a time-out. */
export function isOutage(error: PromptRunError | undefined): error is PromptRunError {
  return error?.kind === "timeout" || (error instanceof AgentError && error.reason === "outage");
}

/** With `--fail-open`, an outage and only that becomes a warning. */
function forgiveOutage(
  result: RunResult,
  { failOpen }: RunOptions,
  { interaction }: Context,
): RunResult {
  const { error } = result;
  if (!failOpen || !isOutage(error)) return result;
  interaction.warn(`Not checked, and let through by --fail-open. ${error.message}`);
  return { ...result, error: undefined, skipped: "outage" };
}

/** One text in a session of its own, unless it has passed before. */
async function* runAlone(
  body: string,
  prepared: PreparedRun,
  start: SessionStart,
  context: Context,
): Running {
  const { options, label, session: planned, prompt: { metadata: { rules, cache } } } = prepared;
  const mayCache = cache && options.cache !== false && planned?.settings.access === "none" &&
    !start.turns?.length && !options.backend;
  const key = mayCache && await cacheKey(body, rules, planned, context.workspace);
  const cached = key && readCachedPass(key, context.workspace);
  if (cached) return emptyResult({ ...cached, verdict: "pass", ended: true, cached: true });
  const session = SharedSession.around(prepared, { ...start, oneTurn: true });
  try {
    const result = yield* takeTurn(session, { text: body, label, rules }, context);
    if (key && result.verdict === "pass" && !result.error) {
      cachePass(key, result, context);
    }
    return forgiveOutage(result, options, context);
  } finally {
    await session.close();
  }
}

/** Sends a prepared prompt, in parts where it is split. */
export async function* runPrepared(
  prepared: PreparedRun,
  context: Context,
  shared?: SharedSession,
): Running {
  const { bodies, label, options, variables, prompt: { metadata: { rules, interactive } } } =
    prepared;
  const [text] = bodies;
  const agent = prepared.session?.settings.agent.name ?? "";
  if (text === undefined) return emptyResult({ skipped: "empty", ended: true });
  if (bodies.length === 1) yield { type: "start", agent, part: 1, parts: 1 };
  if (shared && joins(prepared, shared)) {
    return forgiveOutage(
      yield* takeTurn(shared, { text, label, rules }, context),
      options,
      context,
    );
  }
  const start = isGate(rules) ? {} : {
    mcpServers: shared?.start.mcpServers,
    turns: isBlank(variables.get("history")?.value) ? shared?.turns : [],
  };
  const runOne = (body: string, own: Context): Running => runAlone(body, prepared, start, own);
  const result = bodies.length === 1
    ? yield* runOne(text, context)
    : yield* runParts(bodies, agent, runOne, context);
  // The reply to a question that a prompt asked must reach an agent that knows the prompt.
  const goesOn = interactive === "chat" && !isGate(rules) && !result.ended;
  if (result.text !== "") shared?.record(label, result.text, goesOn ? text : undefined);
  if (result.cached) {
    context.interaction.note(
      "This has passed before, so no agent was asked. --no-cache asks again.",
    );
  }
  if (rules.sentinel && !result.ended && !result.error && !result.skipped && !shared) {
    context.interaction.warn(
      `The answer has no line that matches the sentinel ${rules.sentinel.written}`,
    );
  }
  return result;
}

/**
 * Sends a prepared prompt and judges the answer. It never throws: the last event is the result. With
 * `shared`, the exchange becomes part of that conversation.
 */
export function execute(
  prepared: PreparedRun,
  context: Context,
  shared?: SharedSession,
): AsyncGenerator<RunEvent> {
  return finish(runPrepared(prepared, context, shared), context);
}

/** Sends a plain message in a conversation, to be judged by the sentinels of `prepared`. */
export function executeMessage(
  text: string,
  context: Context,
  shared: SharedSession,
  prepared?: PreparedRun,
): AsyncGenerator<RunEvent> {
  async function* exchange(): Running {
    yield { type: "start", agent: shared.agentName, part: 1, parts: 1 };
    return yield* takeTurn(shared, { text, rules: prepared?.prompt.metadata.rules ?? {} }, context);
  }
  return finish(exchange(), context);
}
