export { HOOK_EVENTS, type Host, hostText, PROMPTS_SWITCH, SERVER_NAME } from "./integration.ts";
export { memoryFilesOf, memoryTrustItems, nearestMemoryFile, userMemoryFiles } from "./memory.ts";
export { memoryFiles, memoryText } from "./memory_imports.ts";
export { checkoutFiles, readSettingsText, settingsItem } from "./settings.ts";
export { findClaudeTranscript, readClaudeTranscript, readGeminiTranscript } from "./transcripts.ts";
