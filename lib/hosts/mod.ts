export { HOOK_EVENTS, type Host, PROMPTS_SWITCH, SERVER_NAME } from "./integration.ts";
export {
  hostMemory,
  memoryIn,
  memoryText,
  nearestMemory,
  systemMemory,
  userMemory,
  withImports,
} from "./memory.ts";
export { ambientOf, checkoutFiles, readSettingsText, settingsItem } from "./settings.ts";
export { type AgentDefinition, skillFiles, subagentFiles, subagents } from "./subagents.ts";
export { findClaudeTranscript, readClaudeTranscript, readGeminiTranscript } from "./transcripts.ts";
