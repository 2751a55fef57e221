export { ChatFile, clearHistory, describeChat, HOUR_MS, lastChat } from "./history.ts";
export { type AvailableMode, resolveMode } from "./modes.ts";
export { type RunOptions, TOKEN_BUDGET } from "./options.ts";
export { planSession, type SessionPlan, systemTextOf } from "./plan.ts";
export type { PreparedRun } from "./prepared.ts";
export { resolveSettings, type Settings, STAND_IN, wrap } from "./settings.ts";
export { reminder, type SessionStart, SharedSession } from "./shared_session.ts";
export { accessTrustItem, commandTrustItem, shellTrustItem } from "./trust_items.ts";
