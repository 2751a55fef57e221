import { InterruptedError } from "../base/mod.ts";
import { type Context, withoutRepeats } from "../workspace/mod.ts";
import { emptyResult, type RunEvent, type RunResult, totalUsage } from "./result.ts";

const AT_ONCE = 3;

/** All parts must pass. One that fails, fails the whole, whatever became of the others. */
function combine(results: readonly RunResult[]): RunResult {
  const failed = results.find(({ verdict }) => verdict === "fail");
  const errors = results.flatMap(({ error }) => error ?? []);
  const error = errors.find(({ kind }) => kind !== "no-verdict") ?? errors[0];
  const isWhole = failed !== undefined || error === undefined || error.kind === "no-verdict";
  const allPass = results.every(({ verdict }) => verdict === "pass");
  return emptyResult({
    ...failed ?? results.find((result) => result.error === error),
    text: isWhole ? results.map(({ text }) => text.trimEnd()).filter(Boolean).join("\n\n") : "",
    verdict: failed ? "fail" : allPass ? "pass" : null,
    usage: totalUsage(results),
    cached: results.every(({ cached }) => cached),
    skipped: failed || error ? undefined : results.find(({ skipped }) => skipped)?.skipped,
    error,
  });
}

/** Runs the parts of a split diff a few at a time, and tells of them in order. */
export async function* runParts(
  bodies: readonly string[],
  agent: string,
  runOne: (body: string, context: Context) => AsyncGenerator<RunEvent, RunResult>,
  context: Context,
): AsyncGenerator<RunEvent, RunResult> {
  const leaving = new AbortController();
  const { interaction } = context;
  const own = {
    ...context,
    interaction: withoutRepeats(interaction),
    signal: AbortSignal.any([context.signal, leaving.signal]),
  };
  const parts = bodies.map((body) => ({
    body,
    events: [] as RunEvent[],
    ...Promise.withResolvers<RunResult | undefined>(),
  }));
  const waiting = [...parts];
  const work = async (): Promise<void> => {
    for (let part = waiting.shift(); part; part = waiting.shift()) {
      const run = runOne(part.body, own);
      let step = await run.next();
      for (; !step.done; step = await run.next()) {
        if (step.value.type !== "text") part.events.push(step.value);
      }
      part.resolve(step.value);
      // The run can no longer pass, and the next part would most likely meet the same fault.
      const { error } = step.value;
      if (error && error.kind !== "no-verdict") {
        for (const unsent of waiting.splice(0)) unsent.resolve(undefined);
      }
    }
  };
  const workers = Promise.all(Array.from({ length: AT_ONCE }, work));
  try {
    const results: RunResult[] = [];
    for (const [index, { promise, events }] of parts.entries()) {
      yield { type: "start", agent, part: index + 1, parts: parts.length };
      const result = await Promise.race([promise, workers.then(() => promise)]);
      if (result === undefined) break;
      yield* events;
      results.push(result);
    }
    // The last answer may well end in a pass, and is the one that stays on the screen.
    const failed = results.flatMap(({ verdict }, index) => verdict === "fail" ? index + 1 : []);
    if (failed.length > 0) {
      interaction.note(`The review fails in part ${failed.join(" and part ")} of ${parts.length}.`);
    }
    return combine(results);
  } finally {
    leaving.abort(new InterruptedError());
    await workers.catch(() => {});
  }
}
