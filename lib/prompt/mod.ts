export { assemble, namesIn, type Piece } from "./assembly.ts";
export { readDocument } from "./document.ts";
export { type ArgumentSpec, readArgumentSpecs, variableKey } from "./header/arguments.ts";
export { Fields, toBoolean } from "./header/fields.ts";
export { parseBounded, readHeader } from "./header/header.ts";
export { normalizeKey } from "./header/keys.ts";
export { misplacedVerdicts, misspeltVerdicts } from "./header/lost_verdicts.ts";
export { matchEach, matchesCheaply } from "./header/matching.ts";
export { isGate, type Metadata, type VerdictRules } from "./header/metadata.ts";
export { type Pattern, readPattern } from "./header/pattern.ts";
export { readFields } from "./header/yaml.ts";
export { type Given, readGiven } from "./inputs/given.ts";
export {
  askingContext,
  checkGiven,
  type Declaring,
  isBlank,
  resolveArguments,
  type Surroundings,
  textOf,
  type Variable,
  type Variables,
} from "./inputs/variables.ts";
export { readWords, splitLine } from "./inputs/words.ts";
export { lintPrompt, type LintScope } from "./lint.ts";
export { loadPrompt, type Prompt } from "./prompt.ts";
export { shadowingProblems } from "./shadowing.ts";
export { type PromptSummary, summarize, summarizePrompts } from "./summary.ts";
export { render } from "./template/render.ts";
export { type Effect, isEffect, placeholdersOf } from "./template/template.ts";
export { Filling } from "./template/values.ts";
