export { HOOK_EVENTS, type Host, hostText, PROMPTS_SWITCH, SERVER_NAME } from "./integration.ts";
export { memoryFilesOf, userMemoryFiles } from "./memory.ts";
export { memoryFiles, memoryText } from "./memory_imports.ts";
export { checkoutFiles, readSettingsText, settingsItem } from "./settings.ts";
export { findClaudeTranscript, readClaudeTranscript } from "./transcript_claude.ts";
export { readGeminiTranscript } from "./transcript_gemini.ts";
