import type { Invocation } from "../invocation.ts";

export function run(_invocation: Invocation): Promise<number> {
  throw new Error("Not built yet");
}
