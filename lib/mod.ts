/// <reference types="./std.d.ts" />
/**
 * Run prompts from a Deno program, as the `prompt-run` command does.
 *
 * ```ts
 * import { assertEquals, assertStringIncludes } from "@std/assert";
 * import { render, run, succeeded } from "@prompt-run/prompt-run";
 *
 * assertStringIncludes(await render("summarize", { stdin: "The build is red." }), "is red");
 *
 * // A function stands in for the agent here. Leave `agent` out to ask a real one.
 * const agent = () => "a.js:1: error: It leaks.\nVERDICT: FAIL";
 * const result = await run("dev:pre_commit", { variables: { diff: "+leak();" }, agent });
 * assertEquals([succeeded(result), result.findings.length], [false, 1]);
 * ```
 *
 * {@linkcode prepare}, {@linkcode execute} and {@linkcode runRequest} are the level below. They read
 * nothing of the process: each is handed a {@linkcode Context}.
 *
 * @module
 */
export type {
  Agent,
  AgentEvent,
  AgentKind,
  Answer,
  McpServer,
  Responder,
  Session,
  SessionOptions,
  Usage,
} from "./agents/mod.ts";
export {
  AgentError,
  type AgentFailure,
  describeError,
  type ErrorDetails,
  type ErrorKind,
  estimateTokens,
  InterruptedError,
  type Problem,
  PromptRunError,
  type SignalName,
  VERSION,
} from "./base/mod.ts";
export { type Options, render, run, runRequest, stream } from "./entry/mod.ts";
export { redact, type Redacted } from "./secrets/mod.ts";
export type { GitState } from "./git/mod.ts";
export { findMode, listModes, type Mode, renderMode, type SessionFacts } from "./modes/mod.ts";
export type { Environment } from "./process/mod.ts";
export {
  type ArgumentSpec,
  type Pattern,
  type PromptSummary,
  summarizePrompts,
  type Variable,
} from "./prompt/mod.ts";
export { type ChangeChoice, type FailOn, type Finding, findingsIn } from "./review/mod.ts";
export {
  execute,
  executeMessage,
  prepare,
  type Request,
  resultOf,
  type RunEvent,
  type RunResult,
  succeeded,
} from "./run/mod.ts";
export {
  type AvailableMode,
  type PreparedRun,
  type RunOptions,
  type SessionStart,
  SharedSession,
} from "./session/mod.ts";
export {
  assembleSystemPrompt,
  type CatalogueItem,
  describeTools,
  type Dialect,
  interpolate,
  type Interpolated,
  joinMemoryFiles,
  listCatalogue,
  loadMemoryFiles,
  type MemoryFile,
  type ReminderVariables,
  renderReminder,
  type SubagentDefinition,
  type SystemChoice,
  type SystemConfig,
  systemConfigFor,
  type SystemContext,
  type SystemPart,
  type SystemPrompt,
  type SystemTarget,
  type TemplateFault,
  type ToolDescription,
  validate,
  type Variables,
} from "./system/mod.ts";
export { type Access, ACCESS_LEVELS } from "./trust/mod.ts";
export {
  type ArgumentQuestion,
  type Context,
  findPrompt,
  type Interaction,
  openWorkspace,
  type Origin,
  type PermissionRequest,
  type PromptLocation,
  type SourceFile,
  type ToolKind,
  type TrustItem,
  type Turn,
  type Workspace,
} from "./workspace/mod.ts";
