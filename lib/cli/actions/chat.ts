import type { Invocation } from "../invocation.ts";

/** `--chat` with no prompt: a free conversation. */
export function run(_invocation: Invocation): Promise<number> {
  throw new Error("Not built yet");
}

/** Runs a prompt, and goes on as a chat. */
export function chatFrom(_prepared: unknown, _invocation: Invocation): Promise<number> {
  throw new Error("Not built yet");
}
