export { Batch, type BatchTally } from "./batch.ts";
export { assignOutputs, type BatchItem, itemsInLines, itemsMatching, shareOf } from "./items.ts";
