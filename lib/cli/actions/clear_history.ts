import type { Invocation } from "../invocation.ts";

/** `--clear-history`. */
export function run(_invocation: Invocation): Promise<number> {
  throw new Error("Not built yet");
}
