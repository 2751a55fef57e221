import { delay } from "@std/async/delay";

/** Long enough for a loaded machine. Only a test that is about to fail waits it out. */
export const PATIENCE_MS = 120_000;

/** Polls until `probe` gives a truthy value, and returns it. `what` names it in the failure. */
export async function eventually<T>(
  probe: () => T | Promise<T>,
  what: string | (() => string) = String(probe),
  patienceMs = PATIENCE_MS,
): Promise<NonNullable<T>> {
  const giveUpAt = performance.now() + patienceMs;
  for (let pause = 5;; pause = Math.min(pause * 1.5, 150)) {
    const value = await probe();
    if (value) return value;
    if (performance.now() > giveUpAt) {
      throw new Error(`Gave up waiting for ${typeof what === "string" ? what : what()}`);
    }
    await delay(pause);
  }
}
