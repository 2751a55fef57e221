export { answerLines, spokenText, verdictsIn, withoutVerdicts } from "./answer.ts";
export { type ChangeChoice, filesWithin, findChange } from "./change.ts";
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
export { placeFindings } from "./placing.ts";
export { select } from "./selection.ts";
export { formatNumbered, sizeOf, splitDiff } from "./split.ts";
