export { assembleSystemPrompt, type SystemPart, type SystemPrompt, validate } from "./assemble.ts";
export type { SystemChoice } from "./choice.ts";
export {
  type GitState,
  joinMemoryFiles,
  type MemoryFile,
  type SubagentDefinition,
  type SystemConfig,
} from "./config.ts";
export { systemConfigFor, type SystemTarget } from "./for_run.ts";
export type { SystemContext } from "./linked_files.ts";
export { type CatalogueItem, listCatalogue } from "./listing.ts";
export { loadMemoryFiles } from "./memory.ts";
export { type ReminderVariables, renderReminder } from "./reminders.ts";
export {
  type Dialect,
  interpolate,
  type Interpolated,
  type TemplateFault,
  type Variables,
} from "./template.ts";
export { describeTools, type ToolDescription } from "./tool_descriptions.ts";
