/**
 * Find a prompt, fill it in, hand it to an agent and judge the answer: the pipeline of the
 * `prompt-run` command, as a library. Nothing here reads the terminal, the current directory or the
 * environment. Each call is handed a {@linkcode Context}.
 *
 * {@linkcode prepare} renders a prompt, and starts no agent:
 *
 * ```ts
 * import { assertStringIncludes } from "@std/assert";
 * import { type Context, openWorkspace, prepare } from "@prompt-run/prompt-run";
 *
 * const context: Context = {
 *   workspace: openWorkspace({ cwd: Deno.cwd(), env: {} }),
 *   interaction: { note() {}, warn() {} },
 *   signal: new AbortController().signal,
 * };
 * const { texts } = await prepare({ name: "summarize", stdin: "The build is red." }, context);
 *
 * assertStringIncludes(texts[0]!, "The build is red.");
 * ```
 *
 * {@linkcode runRequest} runs a prompt or a workflow to its result, and never throws:
 *
 * ```ts
 * import { assertEquals } from "@std/assert";
 * import { openWorkspace, resultOf, runRequest, succeeded } from "@prompt-run/prompt-run";
 *
 * const context = {
 *   workspace: openWorkspace({ cwd: Deno.cwd(), env: { PATH: "" } }),
 *   interaction: { note() {}, warn() {} },
 *   signal: new AbortController().signal,
 * };
 * const request = { name: "dev:pre_commit", variables: { diff: "+let total = 0;" } };
 * const result = await resultOf(runRequest(request, context));
 *
 * // No agent is on that PATH, and so the gate does not pass.
 * assertEquals([succeeded(result), result.error?.kind], [false, "agent"]);
 * ```
 *
 * End your program with `Deno.exit` if it has held a session with an ACP agent, as a conversation
 * with Gemini is: that protocol's SDK keeps the process alive.
 *
 * @module
 */
export type { AgentEvent, AgentKind, Answer, McpServer, Usage } from "./agents/mod.ts";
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
export { runRequest } from "./entry/mod.ts";
export { redact, type Redacted } from "./gather/mod.ts";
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
export { type Finding, findingsIn } from "./review/mod.ts";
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
