export type {
  Agent,
  AgentEvent,
  AgentKind,
  Answer,
  McpServer,
  Session,
  SessionOptions,
  Usage,
} from "./agent.ts";
export { inlineToml } from "./codex/command_line.ts";
export { agentFrom, type Responder } from "./in_process.ts";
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
