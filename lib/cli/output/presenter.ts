import { resolve } from "@std/path";
import { toPromptRunError, writeAtomically } from "../../base/mod.ts";
import { resultJson, resultOf, type RunEvent, type RunResult } from "../../run/mod.ts";
import type { Invocation } from "../options.ts";
import { reportToGitHub } from "./github.ts";
import { sanitized, sayError } from "./messages.ts";
import { Progress } from "./progress.ts";
import { statusLine } from "./status_line.ts";
import { asLines, print, printJson } from "./streams.ts";

/** Writes `--out`, where `-` is stdout, which has the answer anyway. A run with no whole answer leaves the file alone. */
function save(result: RunResult, { options, context }: Invocation): RunResult {
  if (options.out === undefined || options.out === "-" || result.text === "") return result;
  try {
    writeAtomically(resolve(context.workspace.cwd, options.out), result.text);
    return result;
  } catch (error) {
    if (result.error) sayError(result.error, context.workspace);
    return { ...result, error: toPromptRunError(error) };
  }
}

/** Prints a finished run in the format asked for. `streamed` says that its text is already shown. */
export function presentResult(result: RunResult, invocation: Invocation, streamed = false): void {
  const { format, context } = invocation;
  const json = (): object => ({ ...resultJson(result), findings: result.findings });
  if (format === "json") printJson(json());
  else if (format === "stream-json") printJson({ type: "result", ...json() }, 0);
  else if (format === "github") reportToGitHub(result, invocation);
  else if (!streamed) print(asLines(sanitized(result.text)));
  if (result.error) sayError(result.error, context.workspace);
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
  const streams = format === "text" && Deno.stdout.isTerminal();
  const progress = new Progress(invocation);
  let shown = "";
  let finished: RunResult;
  try {
    finished = await resultOf(events, (event) => {
      if (format === "stream-json") printJson(eventJson(event), 0);
      if (event.type === "tool" || event.type === "start") statusLine.makeRoom();
      progress.show(event);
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
  const result = save(finished, invocation);
  // After a broken stream, an agent may send its second answer whole and never as deltas.
  const squeezed = (text: string): string => text.replace(/\s+/g, "");
  presentResult(
    result,
    invocation,
    shown !== "" && squeezed(shown).includes(squeezed(result.text.slice(-200))),
  );
  return result;
}
