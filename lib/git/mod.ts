export { ATTRIBUTES_NAME, attributesFrom, GENERATED, isAttributesPath } from "./attributes.ts";
export { git, type GitContext } from "./git.ts";
export { type FilePatch, filesOf, patchOf, type Range, textPatchesOf } from "./patch.ts";
export { gitStateOf } from "./state.ts";
