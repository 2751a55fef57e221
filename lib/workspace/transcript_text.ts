import type { Turn } from "./context.ts";

const SPEAKERS = { user: "User", assistant: "Assistant" } as const;
const TURN_START = /^(?:user|human|assistant|model):(?=\s)/gim;

/** A conversation as plain text, each turn led by its speaker. */
export function formatTurns(turns: readonly Turn[]): string {
  return turns.map(({ role, text }) => `${SPEAKERS[role]}: ${text.trimEnd()}`).join("\n\n");
}

/** The last `limit` turns of a text that opens with a speaker. Any other text is one turn. */
export function lastTurnsOf(text: string, limit: number): string {
  const starts = Array.from(text.matchAll(TURN_START), ({ index }) => index);
  if (starts.length <= limit || text.slice(0, starts[0]).trim() !== "") return text;
  return text.slice(starts[starts.length - limit] ?? text.length);
}
