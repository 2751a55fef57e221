export type { Mode } from "./mode.ts";
export { checkModes, findMode, listModes, modeTrustItems, renderMode } from "./registry.ts";
export type { SessionFacts } from "./text.ts";
