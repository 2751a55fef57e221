import { createAgent } from "../agents/mod.ts";
import { paragraphs, toPromptRunError } from "../base/mod.ts";
import { checkOutNewSide } from "../git/mod.ts";
import { blocks, formatFinding, tallyOf } from "../review/mod.ts";
import { planSession, type PreparedRun, type Settings, SharedSession } from "../session/mod.ts";
import { builtInText, type Context } from "../workspace/mod.ts";
import { emptyResult, type RunEvent, type Running, type RunResult, totalUsage } from "./result.ts";
import { type Message, takeTurn } from "./turn.ts";
import { judge } from "./verdict.ts";

/** A review's result, and whether it is as final as was asked for. */
interface Looked {
  result: RunResult;
  isSettled: boolean;
}

/** Asks again with `read` access, in files that are the version under review. */
async function* askWithTools(
  text: string,
  message: Message,
  { prepared, settings }: Planned,
  context: Context,
): Running {
  const { workspace, dispose } = await checkOutNewSide(message.change?.range, context);
  try {
    const { options, config, agent: { name } } = settings;
    const agent = options.backend ?? await createAgent(name, config, workspace);
    const reading = { ...settings, agent, access: "read" as const, mayFallBack: false };
    const there = { ...context, workspace, interaction: { note() {}, warn() {} } };
    const plan = await planSession(reading, there);
    // The copy is the change's own, so its settings count for nothing.
    if (workspace !== context.workspace) plan.options.checkout = "nothing";
    const session = SharedSession.around({ ...prepared, session: { settings: reading, plan } }, {
      oneTurn: true,
    });
    try {
      yield { type: "retry", message: "Taking a second look at the warnings", reset: true };
      return yield* takeTurn(session, { ...message, text }, {
        ...there,
        workspace: context.workspace,
      });
    } finally {
      await session.close();
    }
  } finally {
    dispose();
  }
}

interface Planned {
  prepared: PreparedRun;
  /** Those of the agent that answered. */
  settings: Settings;
}

/** Settles a review's warnings against the code. One that found an error is not asked again. */
export async function* lookAgain(
  first: RunResult,
  message: Message,
  planned: Planned,
  context: Context,
): AsyncGenerator<RunEvent, Looked> {
  const warnings = first.findings.filter((finding) => blocks(finding, "warning"));
  const said = { messages: [first.text], toolCalls: 0, raw: null };
  if (
    first.error || warnings.length === 0 ||
    (await judge(said, { ...message, failOn: "error" }, context)).verdict === "fail"
  ) {
    return { result: first, isSettled: true };
  }
  const text = paragraphs(
    message.text,
    builtInText("runtime/second-look", { warnings: warnings.map(formatFinding).join("\n") }),
  );
  let second: RunResult;
  try {
    second = yield* askWithTools(text, message, planned, context);
  } catch (error) {
    second = emptyResult({ error: toPromptRunError(error) });
  }
  context.signal.throwIfAborted();
  const usage = totalUsage([first, second]);
  if (second.error && second.verdict !== "fail") {
    context.interaction.note(
      `The second look failed, so the first answer stands. ${second.error.message}`,
    );
    return { result: { ...first, usage }, isSettled: false };
  }
  context.interaction.note(
    `A second look turned ${tallyOf(warnings)} into ${tallyOf(second.findings) || "no finding"}.`,
  );
  return { result: { ...second, usage }, isSettled: true };
}
