import { InterruptedError } from "../base/mod.ts";
import { type Context, withoutRepeats } from "../workspace/mod.ts";
import { resultOf, type RunEvent, type Running, type RunResult } from "./result.ts";

/** Sends an event, and settles once it is handled, so that a note or question cannot overtake it. */
export type Emit = (event: RunEvent) => Promise<void>;

/**
 * The events of work that may emit from several branches at once, and then its result. A reader
 * that leaves early stops the work, and waits until it has cleaned up.
 */
export async function* eventsOf(
  work: (emit: Emit, signal: AbortSignal) => Promise<RunResult>,
  signal: AbortSignal,
): Running {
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
  // It is thrown below, once the events before it are out.
  result.catch(() => {});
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
    await result.catch(() => {});
  }
  return await result;
}

/** Many runs, of which `jobs` go at once. */
export interface Pool<Item> {
  items: readonly Item[];
  jobs: number;
  start(item: Item, context: Context): AsyncIterable<RunEvent>;
  /** Whether a result is a reason to start no more. */
  stops?(result: RunResult): boolean;
}

/** A run of a pool that has ended, with its events less the text that streamed. */
export interface Ended<Item> {
  item: Item;
  events: RunEvent[];
  result: RunResult;
}

/** Gives the runs of a pool in the order of its items. A reader that leaves early stops them. */
export async function* inPool<Item>(
  { items, jobs, start, stops }: Pool<Item>,
  context: Context,
): AsyncGenerator<Ended<Item>> {
  const leaving = new AbortController();
  const signal = AbortSignal.any([context.signal, leaving.signal]);
  const own = { ...context, interaction: withoutRepeats(context.interaction), signal };
  const slots = items.map((item) => ({
    item,
    ...Promise.withResolvers<Ended<Item> | undefined>(),
  }));
  const waiting = slots.toReversed();
  const work = async (): Promise<void> => {
    for (let slot = waiting.pop(); slot; slot = waiting.pop()) {
      const events: RunEvent[] = [];
      const result = await resultOf(
        start(slot.item, own),
        (event) => void (event.type !== "text" && events.push(event)),
      );
      slot.resolve({ item: slot.item, events, result });
      if (signal.aborted || stops?.(result)) {
        for (const unsent of waiting.splice(0)) unsent.resolve(undefined);
      }
    }
  };
  const workers = Promise.all(Array.from({ length: Math.min(jobs, items.length) }, work));
  try {
    for (const { promise } of slots) {
      const ended = await Promise.race([promise, workers.then(() => promise)]);
      if (ended === undefined) return;
      yield ended;
    }
  } finally {
    leaving.abort(new InterruptedError());
    await workers.catch(() => {});
  }
}
