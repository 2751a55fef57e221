export { admit, locate, refuseDeepNesting } from "./admission.ts";
export { execute, executeMessage, isOutage, joins } from "./execute.ts";
export { readGiven } from "./given.ts";
export { askingContext } from "./inputs.ts";
export { lintPrompt, type LintScope } from "./lint.ts";
export { type Emit, eventsOf } from "./pool.ts";
export { prepare } from "./prepare.ts";
export type { Request } from "./request.ts";
export {
  emptyResult,
  resultJson,
  resultOf,
  type RunEvent,
  type RunResult,
  succeeded,
  totalUsage,
} from "./result.ts";
