import { InterruptedError } from "../base/mod.ts";

/** The requests under way. They may overlap, and must all be over before a server exits. */
export class Tasks {
  readonly #running = new Map<AbortController, Promise<unknown>>();
  #hasEnded = false;

  /** Does the work of one request. `withdrawn` is the client's own signal for it. */
  async run<T>(work: (signal: AbortSignal) => Promise<T>, withdrawn?: AbortSignal): Promise<T> {
    const controller = new AbortController();
    // The SDKs abort with reasons of their own, which a run would report as a failure.
    const stop = (): void => controller.abort(new InterruptedError());
    if (withdrawn?.aborted || this.#hasEnded) stop();
    withdrawn?.addEventListener("abort", stop);
    const done = work(controller.signal);
    this.#running.set(controller, done);
    try {
      return await done;
    } finally {
      withdrawn?.removeEventListener("abort", stop);
      this.#running.delete(controller);
    }
  }

  /** Stops all that is under way. */
  cancel(): void {
    for (const controller of this.#running.keys()) controller.abort(new InterruptedError());
  }

  /** Stops all work for good, and waits until its processes are gone. */
  async end(): Promise<void> {
    this.#hasEnded = true;
    this.cancel();
    await Promise.allSettled(this.#running.values());
  }
}
