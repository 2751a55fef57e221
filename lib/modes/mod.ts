export type { Mode, SessionFacts } from "./mode.ts";
export { checkModes, findMode, listModes, modeTrustItems, renderMode } from "./registry.ts";
