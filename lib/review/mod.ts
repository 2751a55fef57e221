export { type Finding, findingsIn } from "./findings.ts";
export { type Omission, select } from "./selection.ts";
export { splitDiff } from "./split.ts";
