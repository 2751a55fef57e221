export {
  type Access,
  ACCESS_LEVELS,
  type Agent,
  type AgentEvent,
  type AgentKind,
  type Answer,
  type McpServer,
  type Session,
  type SessionOptions,
  type Usage,
} from "./agent.ts";
export { familyOfModel } from "./models.ts";
export { createAgent } from "./registry.ts";
