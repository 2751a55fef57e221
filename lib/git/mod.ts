export { ATTRIBUTES_NAME, attributesFrom, GENERATED, isAttributesPath } from "./attributes.ts";
export { checkOutNewSide, checkOutRef, copyTree } from "./check_out.ts";
export { ciBranches } from "./ci.ts";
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
  numberedLines,
  parseDiff,
  startsAsDiff,
} from "./diff.ts";
export { git, type GitContext, type GitOptions, tryGit } from "./git.ts";
export { listTree, MODES, readBlobs, readSide, type TreeEntry } from "./objects.ts";
export { hunksBetween, patchOf, type Range, textPatchesOf } from "./patch.ts";
export { defaultRefOf, pushedRanges } from "./push.ts";
export {
  type BranchChoice,
  branchRange,
  commitRange,
  emptyTree,
  noBase,
  spanRange,
} from "./range.ts";
export { Refs } from "./refs.ts";
export { checkoutHash, type GitState, gitStateOf } from "./state.ts";
