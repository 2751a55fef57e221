export { type CelType, checkCondition, holds, namesInCondition } from "./condition.ts";
export { extractJson } from "./extract.ts";
export { type AnswerType, answerTypeFrom, answerTypeOf, readSchemaFile } from "./schema.ts";
