export { type Config, CONFIG_NAME, loadConfig, unknownDefault } from "./config.ts";
export {
  type ConfigFile,
  inspectConfigFile,
  PERMISSION_NAMES,
  type Permissions,
} from "./config_schema.ts";
export type {
  ArgumentQuestion,
  Context,
  Interaction,
  PermissionRequest,
  ToolKind,
  TrustItem,
  Turn,
} from "./context.ts";
export { EMBEDDED } from "./embedded.ts";
export { agentEnvironment, isSwitchedOn, nestingDepth, scriptEnvironment } from "./environment.ts";
export { withoutRepeats } from "./interaction.ts";
export {
  BUILT_IN_PREFIX,
  builtInFile,
  diskFile,
  layersOf,
  listInLayers,
  needsTrust,
  type Origin,
  type SourceFile,
  versionsInLayers,
} from "./layers.ts";
export {
  allPrompts,
  findPrompt,
  findPromptOrFile,
  listPrompts,
  promptAt,
  type PromptLocation,
  STUB_MARKER,
  tryFindPrompt,
} from "./lookup.ts";
export { isSearchable, searchOrder } from "./roots.ts";
export { formatTurns, lastTurnsOf, parseTurns } from "./turns.ts";
export {
  belongsToStranger,
  cacheFolder,
  claudeFolder,
  displayPath,
  geminiFolder,
  openWorkspace,
  projectIdentity,
  stateFolder,
  type Workspace,
} from "./workspace.ts";
