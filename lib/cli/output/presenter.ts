import { resolve } from "@std/path";
import {
  describeError,
  isFile,
  paragraphs,
  toPromptRunError,
  writeAtomically,
} from "../../base/mod.ts";
import { tallyOf } from "../../review/mod.ts";
import { outcomeOf, resultJson, resultOf, type RunEvent, type RunResult } from "../../run/mod.ts";
import type { Invocation } from "../options.ts";
import { findingsView } from "./findings_view.ts";
import { reportToGitHub } from "./github.ts";
import { sanitized, sayError } from "./messages.ts";
import { Progress } from "./progress.ts";
import { statusLine } from "./status_line.ts";
import { asLines, print, printJson } from "./streams.ts";

/** What `--out` gets. A gate with no answer says why, or the last run's verdict would stay there. */
function outText(result: RunResult, { options }: Invocation): string | undefined {
  if (result.text !== "") return result.text;
  if (!(result.facts?.gate ?? options.gate)) return undefined;
  const name = result.facts?.name ?? "The gate";
  return `${
    paragraphs(
      `There is no answer: ${name} ${outcomeOf(result)}.`,
      result.error && describeError(result.error),
    )
  }\n`;
}

/** Writes `--out`, where `-` is stdout, which has the answer anyway. */
function save(result: RunResult, invocation: Invocation): RunResult {
  const { options, context } = invocation;
  const text = outText(result, invocation);
  if (
    options.out === undefined || options.out === "-" || options["dry-run"] || text === undefined
  ) return result;
  const path = resolve(context.workspace.cwd, options.out);
  if (result.error?.kind === "interrupted" && !isFile(path)) return result;
  try {
    writeAtomically(path, text);
    return result;
  } catch (error) {
    if (result.error) sayError(result.error, context.workspace);
    return { ...result, advisory: false, error: toPromptRunError(error) };
  }
}

/** Prints a finished run in the format asked for. `streamed` says that its text is already shown. */
export function presentResult(result: RunResult, invocation: Invocation, streamed = false): void {
  const { format, context } = invocation;
  const isReview = result.facts?.review && result.verdict !== null;
  if (format === "json") printJson(resultJson(result));
  else if (format === "stream-json") printJson({ type: "result", ...resultJson(result) }, 0);
  else if (format === "github") reportToGitHub(result, invocation);
  else if (isReview && Deno.stdout.isTerminal()) print(findingsView(result));
  else if (!streamed) {
    print(asLines(sanitized(result.text)));
    // The answer's own last line may say otherwise.
    const tally = isReview && tallyOf(result.findings);
    if (tally) context.interaction.note(`${result.facts?.name} ${outcomeOf(result)}: ${tally}.`);
  }
  if (result.error) sayError(result.error, context.workspace);
}

/** Writes a finished run's files and prints it. A file that cannot be written fails the run. */
export function deliver(finished: RunResult, invocation: Invocation, streamed = false): RunResult {
  const result = save(finished, invocation);
  presentResult(result, invocation, streamed);
  return result;
}

function eventJson(event: RunEvent): object {
  if (event.type !== "state") return event;
  const { durationMs, ...rest } = event;
  return { ...rest, ...durationMs !== undefined && { duration_ms: Math.round(durationMs) } };
}

/** Shows a run as it goes, and then its result. Only a terminal gets an answer before it is whole. */
export async function present(
  events: AsyncIterable<RunEvent>,
  invocation: Invocation,
): Promise<RunResult> {
  const { format } = invocation;
  let streams = format === "text" && Deno.stdout.isTerminal();
  const progress = new Progress(invocation);
  let shown = "";
  let finished: RunResult;
  try {
    finished = await resultOf(events, (event) => {
      if (format === "stream-json") printJson(eventJson(event), 0);
      if (event.type === "tool" || event.type === "start") statusLine.makeRoom();
      progress.show(event);
      // A review is shown as its findings, once it has been judged.
      if (event.type === "start" && event.review) streams = false;
      if (event.type === "retry" && event.reset) shown = "";
      if (event.type !== "text" || !streams) return;
      const text = sanitized(event.text);
      statusLine.beforeText(text);
      print(text);
      shown += event.text;
    });
  } finally {
    statusLine.stop();
  }
  // After a broken stream, an agent may send its second answer whole and never as deltas.
  const squeezed = (text: string): string => text.replace(/\s+/g, "");
  return deliver(
    finished,
    invocation,
    shown !== "" && squeezed(shown).includes(squeezed(finished.text.slice(-200))),
  );
}
