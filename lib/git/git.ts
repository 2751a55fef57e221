import { isAbsolute, resolve } from "@std/path";
import { LIMITS, PromptRunError, statOf } from "../base/mod.ts";
import {
  type Environment,
  type ProcessOutput,
  type ProcessSpec,
  runProcess,
} from "../process/mod.ts";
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
/** A missing order file would stop every diff. */
const NO_ORDER = ["-c", "diff.orderFile=/dev/null"];

/** A relative `GIT_DIR` was meant from here or, in a hook that changed directory, from the top. */
function absoluteGitPaths(
  { env: { GIT_DIR, GIT_WORK_TREE }, cwd, gitRoot = cwd }: Workspace,
): Environment {
  if (!GIT_DIR || isAbsolute(GIT_DIR)) return {};
  const base = statOf(resolve(cwd, GIT_DIR)) ? cwd : gitRoot;
  return {
    GIT_DIR: resolve(base, GIT_DIR),
    GIT_WORK_TREE: GIT_WORK_TREE ? resolve(base, GIT_WORK_TREE) : gitRoot,
  };
}

/** A git call with the caller's environment, a hook's variables included. */
export function gitSpec(
  workspace: Workspace,
  args: readonly string[],
  options: GitOptions = {},
): ProcessSpec {
  return {
    command: ["git", "--no-pager", ...SAFE_SETTINGS, ...NO_ORDER, ...args],
    cwd: options.cwd ?? workspace.cwd,
    env: {
      ...workspace.env,
      ...absoluteGitPaths(workspace),
      LANGUAGE: "en",
      GIT_OPTIONAL_LOCKS: "0",
      ...options.env,
    },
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
