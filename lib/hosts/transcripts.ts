export { findClaudeTranscript, readClaudeTranscript } from "./transcript_claude.ts";
export { readGeminiTranscript } from "./transcript_gemini.ts";
