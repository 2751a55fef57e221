export { admit, locate, refuseDeepNesting } from "./admission.ts";
export { execute, executeMessage, isOutage, joins } from "./execute.ts";
export type { Inputs } from "./inputs.ts";
export { type Emit, eventsOf } from "./pool.ts";
export { prepare, type PreparedRun, TOKEN_BUDGET } from "./prepare.ts";
export type { Request, RunOptions } from "./request.ts";
export {
  emptyResult,
  resultJson,
  resultOf,
  type RunEvent,
  type RunResult,
  succeeded,
  totalUsage,
} from "./result.ts";
