export type {
  Agent,
  AgentEvent,
  AgentKind,
  Answer,
  Image,
  McpServer,
  Session,
  SessionOptions,
  Usage,
} from "./agent.ts";
export { inlineToml } from "./codex/command_line.ts";
export { isLasting, ownWords } from "./failure.ts";
export { agentFrom, type Responder } from "./in_process.ts";
export { destination, rulingOn } from "./permissions.ts";
export {
  createAgent,
  DEFAULT_AGENT,
  familyOfModel,
  isForeignModel,
  modelIdOf,
  NATIVE,
  NATIVE_NAMES,
  notInstalled,
  STAND_INS,
} from "./registry.ts";
export { accessFor, isSealed, kindOfTool, parseToolRule } from "./tools.ts";
