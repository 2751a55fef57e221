import { LIMITS, PromptRunError } from "../base/mod.ts";
import { type ProcessOutput, type ProcessSpec, runProcess } from "../process/mod.ts";
import type { Context, Workspace } from "../workspace/mod.ts";

/** What a git call needs of its context. */
export type GitContext = Pick<Context, "workspace" | "signal">;

/** Extras for one git call. */
export interface GitOptions {
  input?: string;
  env?: Record<string, string>;
  cwd?: string;
}

/** A clone can hold a bare repository, whose config names programs to run. */
const SAFE_SETTINGS = ["-c", "core.fsmonitor=false", "-c", "safe.bareRepository=explicit"];

/** A git call with the caller's environment, a hook's variables included. */
export function gitSpec(
  workspace: Workspace,
  args: readonly string[],
  options: GitOptions = {},
): ProcessSpec {
  return {
    command: ["git", "--no-pager", ...SAFE_SETTINGS, ...args],
    cwd: options.cwd ?? workspace.cwd,
    env: { ...workspace.env, LANGUAGE: "en", GIT_OPTIONAL_LOCKS: "0", ...options.env },
  };
}

/** Runs git. Any exit code returns. */
export function tryGit(
  { workspace, signal }: GitContext,
  args: readonly string[],
  options: GitOptions = {},
): Promise<ProcessOutput> {
  return runProcess(gitSpec(workspace, args, options), {
    signal,
    input: options.input,
    maxOutputBytes: LIMITS.diffBytes,
  });
}

/** Runs git, and throws with git's own words if it fails. */
export async function git(
  context: GitContext,
  args: readonly string[],
  options: GitOptions = {},
): Promise<ProcessOutput> {
  const output = await tryGit(context, args, options);
  if (output.code === 0) return output;
  const action = args.find((arg) => /^[a-z][a-z-]*$/.test(arg));
  const cause = output.stderr.trim() || `exit status ${output.code}`;
  throw new PromptRunError("context", `git ${action} failed: ${cause}`);
}
