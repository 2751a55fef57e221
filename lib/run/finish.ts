import { toPromptRunError } from "../base/mod.ts";
import { findingsIn } from "../review/mod.ts";
import type { Context } from "../workspace/mod.ts";
import { emptyResult, type RunEvent, type Running, type RunResult } from "./result.ts";

/**
 * The end of every run: a prompt's, a workflow's, a step's or a part's. Whatever happens, the last
 * event is the result, with the run's findings and its duration.
 */
export async function* finish(running: Running, { signal }: Context): AsyncGenerator<RunEvent> {
  const [run, startedAt] = [crypto.randomUUID(), performance.now()];
  let result: RunResult;
  try {
    let step = await running.next();
    for (; !step.done; step = await running.next()) {
      yield { ...step.value, run: step.value.run ?? run };
    }
    result = step.value;
  } catch (error) {
    result = emptyResult({ error: toPromptRunError(signal.aborted ? signal.reason : error) });
  } finally {
    // A reader that leaves early must leave no agent behind.
    await running.return(emptyResult());
  }
  const durationMs = performance.now() - startedAt;
  yield {
    type: "result",
    run,
    result: { ...result, findings: findingsIn(result.text), durationMs },
  };
}
