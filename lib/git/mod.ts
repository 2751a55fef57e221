export { ATTRIBUTES_NAME, attributesFrom, GENERATED, isAttributesPath } from "./attributes.ts";
export { checkOutRef } from "./check_out.ts";
export {
  type Diff,
  type FileDiff,
  formatDiff,
  formatFile,
  type Hunk,
  inNew,
  inOld,
  linesOf,
  mapTexts,
  parseDiff,
} from "./diff.ts";
export { git, type GitContext } from "./git.ts";
export { readBlobs } from "./objects.ts";
export { patchOf, type Range, textPatchesOf } from "./patch.ts";
export { branchRange, noBase } from "./range.ts";
export { type GitState, gitStateOf } from "./state.ts";
