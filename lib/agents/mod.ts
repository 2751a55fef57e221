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
export { createAgent, familyOfModel } from "./registry.ts";
