import type { Turn } from "./context.ts";

/** The turns of a chat that the Gemini CLI stored. */
export function readGeminiTranscript(path: string): Turn[] {
  throw new Error(`Not built yet: ${path}`);
}

/** The turns of a session that Claude Code stored. */
export function readClaudeTranscript(path: string): Turn[] {
  throw new Error(`Not built yet: ${path}`);
}
