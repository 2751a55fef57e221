import type { Environment } from "../process/mod.ts";
import type { Workspace } from "./workspace.ts";

/** What git sets for a hook. An agent that inherited these would act on the commit under way. */
const GIT_HOOK_VARIABLE = new RegExp(
  "^GIT_(DIR|WORK_TREE|IMPLICIT_WORK_TREE|INDEX_FILE|PREFIX|COMMON_DIR|NAMESPACE|EDITOR|" +
    "EXEC_PATH|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|QUARANTINE_PATH|CONFIG_PARAMETERS|" +
    "REFLOG_ACTION|AUTHOR_DATE)$",
);

/** How many runs of prompt-run enclose this one. */
export function nestingDepth({ env }: Workspace): number {
  const depth = Number(env.PROMPT_RUN_DEPTH);
  return Number.isInteger(depth) && depth > 0 ? depth : 0;
}

/** The environment for a provider or a shell command. A grant of trust is for one run alone. */
export function scriptEnvironment(workspace: Workspace): Environment {
  const { PROMPT_RUN_TRUST: _forThisRun, ...env } = workspace.env;
  return { ...env, PROMPT_RUN_DEPTH: String(nestingDepth(workspace) + 1) };
}

/** The environment for an agent: a script's, less git's hook variables. */
export function agentEnvironment(workspace: Workspace): Environment {
  return Object.fromEntries(
    Object.entries(scriptEnvironment(workspace)).filter(([name]) => !GIT_HOOK_VARIABLE.test(name)),
  );
}

/** Whether a variable is set to anything but blank, `0` or `false`. */
export function isSwitchedOn({ env }: Workspace, name: string): boolean {
  return !/^(|0|false|no|off)$/i.test(env[name] ?? "");
}
