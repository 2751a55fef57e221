export { admit, admitPrompt, locate, mayInvoke, refuseDeepNesting } from "./admission.ts";
export { filesMentioned } from "./effects.ts";
export { execute, executeMessage, joins, runPrepared } from "./execute.ts";
export { finish } from "./finish.ts";
export { readGiven } from "./given.ts";
export { askingContext, knownNames } from "./inputs.ts";
export { lintPrompt, type LintScope } from "./lint.ts";
export { clearLog, type LogEntry, loggedRuns, logRun, versionOfFiles } from "./log.ts";
export { type Emit, type Ended, eventsOf, inPool, pooled, runToItsEnd } from "./pool.ts";
export { checkPrompt, prepare, preparePrompt } from "./prepare.ts";
export type { Request } from "./request.ts";
export {
  emptyResult,
  isOutage,
  outcomeOf,
  outTextOf,
  requestedDismissals,
  resultJson,
  resultOf,
  type RunEvent,
  type Running,
  type RunResult,
  succeeded,
  totalUsage,
} from "./result.ts";
export { priced } from "./turn.ts";
