import { PromptRunError, toPromptRunError } from "../base/mod.ts";
import { interruptSignal } from "../process/mod.ts";
import { emptyResult } from "../run/mod.ts";
import { currentWorkspace } from "../serve/mod.ts";
import type { Context, Workspace } from "../workspace/mod.ts";
import { run as runPrompt } from "./actions/run.ts";
import { commandLineInteraction } from "./interaction.ts";
import type { ActionName, GivenOptions, Invocation } from "./options.ts";
import { exitCodeOf } from "./output/exit_code.ts";
import { sayError } from "./output/messages.ts";
import { type CommandLine, parseCommandLine } from "./parse.ts";
import { toRunOptions } from "./run_options.ts";

type Action = { run(invocation: Invocation): Promise<number> };

const SETUPS = {
  "git-hook": () => import("./actions/setup_git_hook.ts"),
  "gemini": () => import("./actions/setup_gemini.ts"),
  "claude": () => import("./actions/setup_claude.ts"),
};

/** Each action's code is loaded only when it is asked for. */
const ACTIONS: Record<ActionName, (options: GivenOptions) => Promise<Action>> = {
  "list": () => import("./actions/list.ts"),
  "check": () => import("./actions/check.ts"),
  "init": () => import("./actions/init.ts"),
  "doctor": () => import("./actions/doctor.ts"),
  "setup": ({ setup = "git-hook" }) => SETUPS[setup](),
  "system": () => import("./actions/system.ts"),
  "reminder": () => import("./actions/reminder.ts"),
  "provider": () => import("./actions/provider.ts"),
  "mcp": () => import("./actions/mcp.ts"),
  "acp": () => import("./actions/acp.ts"),
  "hook": () => import("./actions/hook.ts"),
  "completions": () => import("./actions/completions.ts"),
  "untrust": () => import("./actions/untrust.ts"),
  "clear-history": () => import("./actions/clear_history.ts"),
  "version": () => import("./actions/version.ts"),
};

function actionFor({ action, options, words }: CommandLine): Promise<Action> | Action {
  if (options.help) return import("./actions/help.ts");
  if (action !== undefined) return ACTIONS[action](options);
  if (words.length > 0) return { run: runPrompt };
  if (options.chat) return import("./actions/chat.ts");
  if (options.trust) return import("./actions/trust.ts");
  if (Object.keys(options).length === 0) return import("./actions/help.ts");
  throw new PromptRunError("usage", "Cannot run without a prompt's name", {
    hint: '"prompt-run --list" shows the prompts, and "prompt-run --help" all else.',
  });
}

async function invoke(line: CommandLine, context: Context): Promise<number> {
  const { action, options, words } = line;
  const format = options["output-format"] ?? (options.json ? "json" : "text");
  const invocation: Invocation = { options, words, format, runOptions: {}, context };
  let copy: { workspace: Workspace; dispose(): void } | undefined;
  try {
    invocation.runOptions = toRunOptions(options);
    const ref = action === "setup" ? undefined : options["prompts-from"];
    if (ref !== undefined) {
      copy = await (await import("../git/mod.ts")).checkOutRef(ref, context);
    }
    if (copy) invocation.context = { ...context, workspace: copy.workspace };
    const hasMore = action !== undefined || words.length > 0 || options.chat;
    if (options.trust && hasMore) {
      await (await import("./actions/trust.ts")).trustProject(invocation.context);
    }
    return await (await actionFor(line)).run(invocation);
  } catch (thrown) {
    const result = emptyResult({
      error: toPromptRunError(context.signal.aborted ? context.signal.reason : thrown),
    });
    // A program that reads a run's JSON gets it even when the run never started.
    if (action === undefined && format !== "text" && result.error?.kind !== "interrupted") {
      (await import("./output/presenter.ts")).presentResult(result, invocation);
    } else sayError(result.error, invocation.context.workspace);
    return exitCodeOf(result, invocation);
  } finally {
    copy?.dispose();
  }
}

/** Runs one command line, and returns the exit code. */
export async function main(args: readonly string[]): Promise<number> {
  // Each file that is looked for and missing throws, and no user is ever shown a stack.
  if (!Deno.env.get("PROMPT_RUN_DEBUG")) Error.stackTraceLimit = 0;
  try {
    const line = parseCommandLine(args);
    const workspace = currentWorkspace();
    const serves = line.action === "mcp" || line.action === "acp" || line.action === "hook";
    const interaction = commandLineInteraction(workspace, !serves && line.options.trust === true);
    return await invoke(line, { workspace, interaction, signal: interruptSignal(Deno.exit) });
  } catch (error) {
    sayError(error);
    const options: GivenOptions = args.includes("--detailed-exit-codes")
      ? { "detailed-exit-codes": true }
      : {};
    return exitCodeOf({ error: toPromptRunError(error), verdict: null }, { options });
  }
}
