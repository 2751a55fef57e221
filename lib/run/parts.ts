import type { Context } from "../workspace/mod.ts";
import { finish } from "./finish.ts";
import { inPool, type Pool } from "./pool.ts";
import { emptyResult, type Running, type RunResult, totalUsage } from "./result.ts";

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
  runOne: (body: string, context: Context) => Running,
  context: Context,
): Running {
  const parts = bodies.length;
  const results: RunResult[] = [];
  const pool: Pool<string> = {
    items: bodies,
    jobs: AT_ONCE,
    start: (body, own) => finish(runOne(body, own), own),
    // The run can no longer pass, and the next part would most likely meet the same fault.
    stops: ({ error }) => error !== undefined && error.kind !== "no-verdict",
  };
  yield { type: "start", agent, part: 1, parts };
  for await (const { events, result } of inPool(pool, context)) {
    yield* events;
    if (results.push(result) < parts) {
      yield { type: "start", agent, part: results.length + 1, parts };
    }
  }
  context.signal.throwIfAborted();
  // The last answer may well end in a pass, and is the one that stays on the screen.
  const failed = results.flatMap(({ verdict }, index) => verdict === "fail" ? index + 1 : []);
  if (failed.length > 0) {
    context.interaction.note(`The review fails in part ${failed.join(" and part ")} of ${parts}.`);
  }
  return combine(results);
}
