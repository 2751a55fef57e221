export {
  ChatFile,
  clearHistory,
  describeChat,
  historyFolder,
  HOUR_MS,
  lastChat,
} from "./history.ts";
export { type AvailableMode, resolveMode } from "./modes.ts";
export { planSession, type SessionPlan, systemTextOf } from "./plan.ts";
export { labelled, paragraphs, reminder, runtimeText } from "./runtime_text.ts";
export { type Settings, settle, STAND_IN, wrap } from "./settings.ts";
export { type SessionStart, SharedSession } from "./shared_session.ts";
