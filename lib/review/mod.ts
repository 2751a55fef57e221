export { answerLines, spokenText, verdictsIn, withoutThoughts, withoutVerdicts } from "./answer.ts";
export { type ChangeChoice, filesWithin, findChange, managersRange } from "./change.ts";
export {
  addDismissal,
  type Dismissal,
  type Dismissals,
  DISMISSALS_PATH,
  dismissalsFor,
  dismissalsText,
  markDismissed,
  markOf,
  readDismissals,
  stillHolding,
} from "./dismissals.ts";
export { EarlierFiles } from "./earlier.ts";
export {
  blocks,
  distinctFindings,
  type FailOn,
  type Finding,
  findingsAmong,
  findingsIn,
  findingsJson,
  formatFinding,
  isFinding,
  type Level,
  levelOf,
  tallyOf,
} from "./findings.ts";
export { hasRules, type Knowledge, readKnowledge } from "./knowledge.ts";
export { codeOf, findingId, linesIn, placeFindings } from "./placing.ts";
export { fenced, formatReport, remarksIn } from "./reports.ts";
export { select } from "./selection.ts";
export { formatNumbered, sizeOf, splitDiff } from "./split.ts";
export { unwrapped } from "./unwrap.ts";
