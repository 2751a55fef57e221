export { ATTRIBUTES_NAME, attributesFrom, GENERATED, isAttributesPath } from "./attributes.ts";
export { checkOutRef } from "./check_out.ts";
export { git, type GitContext } from "./git.ts";
export { readBlobs } from "./objects.ts";
export { type FilePatch, filesOf, patchOf, type Range, textPatchesOf } from "./patch.ts";
export { branchRange, noBase } from "./range.ts";
export { type GitState, gitStateOf } from "./state.ts";
