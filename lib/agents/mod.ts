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
export { familyOfModel } from "./models.ts";
export { createAgent } from "./registry.ts";
