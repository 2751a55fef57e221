import { InterruptedError } from "../base/mod.ts";
import type { RunEvent, RunResult } from "./result.ts";

/** Sends an event, and settles once it is handled, so that a note or question cannot overtake it. */
export type Emit = (event: RunEvent) => Promise<void>;

/**
 * The events of work that may emit from several branches at once, and then its result. A reader
 * that leaves early stops the work, and waits until it has cleaned up.
 */
export async function* eventsOf(
  work: (emit: Emit, signal: AbortSignal) => Promise<RunResult>,
  signal: AbortSignal,
): AsyncGenerator<RunEvent> {
  const queue: { event: RunEvent; handled: () => void }[] = [];
  const abandoned = new AbortController();
  let wake = (): void => {};
  const emit: Emit = (event) =>
    new Promise((handled) => {
      if (abandoned.signal.aborted) return handled();
      queue.push({ event, handled });
      wake();
    });
  let finished = false;
  const result = work(emit, AbortSignal.any([signal, abandoned.signal])).finally(() => {
    finished = true;
    wake();
  });
  try {
    while (!finished || queue.length > 0) {
      const [next] = queue;
      if (next === undefined) await new Promise<void>((resolve) => wake = resolve);
      else {
        yield next.event;
        queue.shift()?.handled();
      }
    }
  } finally {
    if (!finished) abandoned.abort(new InterruptedError());
    for (const { handled } of queue) handled();
    await result;
  }
  yield { type: "result", result: await result };
}
