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
export { ACCESS_LEVELS } from "./agents/agent.ts";
export type { Access, AgentEvent, AgentKind, Answer, McpServer, Usage } from "./agents/agent.ts";
export { type Finding, findingsIn } from "./context/findings.ts";
export { redact, type Redacted } from "./context/redact.ts";
export {
  AgentError,
  type AgentFailure,
  describeError,
  type ErrorDetails,
  type ErrorKind,
  InterruptedError,
  type Problem,
  PromptRunError,
  type SignalName,
} from "./errors.ts";
export { findMode, listModes, type Mode, renderMode, type SessionFacts } from "./modes/registry.ts";
export type { Environment } from "./process/which.ts";
export type { Pattern } from "./prompt/pattern.ts";
export type { ArgumentSpec } from "./prompt/arguments.ts";
export { type PromptSummary, summarizePrompts } from "./prompt/summary.ts";
export { execute, executeMessage } from "./run/execute.ts";
export type { AvailableMode } from "./run/modes.ts";
export { prepare, type PreparedRun } from "./run/prepare.ts";
export type { Request, RunOptions } from "./run/request.ts";
export { resultOf, type RunEvent, type RunResult, succeeded } from "./run/result.ts";
export { type SessionStart, SharedSession } from "./run/shared_session.ts";
export type { Variable } from "./run/variables.ts";
export * from "./system/mod.ts";
export { estimateTokens } from "./text.ts";
export { VERSION } from "./version.ts";
export { runRequest } from "./workflows/dispatch.ts";
export type {
  ArgumentQuestion,
  Context,
  Interaction,
  PermissionRequest,
  ToolKind,
  TrustItem,
  Turn,
} from "./workspace/context.ts";
export type { Origin, SourceFile } from "./workspace/layers.ts";
export { findPrompt, type PromptLocation } from "./workspace/lookup.ts";
export { openWorkspace, type Workspace } from "./workspace/workspace.ts";
