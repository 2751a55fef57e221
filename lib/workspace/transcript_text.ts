import type { Turn } from "./context.ts";

const SPEAKERS = { user: "User", assistant: "Assistant" } as const;

/** A conversation as plain text, each turn led by its speaker. */
export function formatTurns(turns: readonly Turn[]): string {
  return turns.map(({ role, text }) => `${SPEAKERS[role]}: ${text.trimEnd()}`).join("\n\n");
}
