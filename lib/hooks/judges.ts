// Which hooks judge a change. It can add to them, but never edit or remove its own judges.

import { join } from "@std/path";
import { isFile, isInside, pathFrom, toPromptRunError } from "../base/mod.ts";
import { checkOutRef, git } from "../git/mod.ts";
import { isGuarded } from "../trust/mod.ts";
import {
  type Context,
  type HookStage,
  rootsOf,
  searchOrder,
  tryFindPrompt,
  type Workspace,
} from "../workspace/mod.ts";
import { configuredHooks, DEFAULT_GATE, type Hook } from "./entries.ts";

/** A hook, with the version of the project's prompts that it is read from. */
export interface Judge {
  hook: Hook;
  workspace: Workspace;
}

/** Rules have a guard of their own, and the rest decides no verdict that the user did not mean. */
const HARMLESS = /^prompts\/(dismissed\.json|rules\/)|\.(test\.ya?ml|recording\.json)$/;

/** Whether the project's prompts, config or providers differ from those of a commit. */
async function promptsDiffer(base: string, context: Context): Promise<boolean> {
  const { workspace } = context;
  const folders = [...searchOrder(workspace), ...rootsOf(workspace, "tree", "providers")]
    .filter(({ origin, path }) => isGuarded(origin) && isInside(workspace.root, path))
    .map(({ path }) => `:(top)${pathFrom(workspace.root, path)}`);
  const lists = await Promise.all([
    git(context, [
      "diff",
      "--name-only",
      "--no-renames",
      "--no-relative",
      "-z",
      base,
      "--",
      ...folders,
    ]),
    git(context, [
      "ls-files",
      "--others",
      "--exclude-standard",
      "--full-name",
      "-z",
      "--",
      ...folders,
    ]),
  ]);
  return lists.some(({ stdout }) =>
    stdout.split("\0").some((path) => path !== "" && !HARMLESS.test(path))
  );
}

async function hooksAt(stage: HookStage, workspace: Workspace): Promise<Hook[] | undefined> {
  const configured = await configuredHooks(workspace);
  return configured && (configured.get(stage) ?? []);
}

/** A stage's hooks as they were at `base`, and those that have been added since. Dispose of it after the runs. */
export async function judgesFor(
  stage: HookStage,
  base: string | undefined,
  context: Context,
): Promise<{ judges: Judge[]; dispose(): void }> {
  const { workspace, interaction } = context;
  const hooks = await hooksAt(stage, workspace);
  const present = (hooks ?? (stage === "pre-commit" ? [{ prompt: DEFAULT_GATE }] : [])).map((
    hook,
  ) => ({ hook, workspace }));
  const isSettled = base === undefined || stage === "prepare-commit-msg" ||
    workspace.sources.ref !== undefined;
  if (isSettled || !await promptsDiffer(base, context)) return { judges: present, dispose() {} };
  const copy = await checkOutRef(base, context);
  const committed = await hooksAt(stage, copy.workspace).catch((error) => {
    // This change may be the one that mends it.
    interaction.warn(
      `The committed config cannot be used, so the new one counts. ${
        toPromptRunError(error).message
      }`,
    );
  });
  const earlier = (committed || []).map((hook) => {
    const isThere = tryFindPrompt(copy.workspace, hook.prompt) ??
      isFile(join(copy.workspace.sources.root, hook.prompt));
    return { hook, workspace: isThere ? copy.workspace : workspace };
  });
  if (earlier.length > 0) {
    interaction.note(
      "The prompts or their config have changed. The hooks that were committed judge this in their earlier version.",
    );
  }
  const keyOf = ({ hook: { via: _via, ...entry } }: Judge): string =>
    JSON.stringify(Object.entries(entry).sort());
  const added = present.filter((judge) => !earlier.some((each) => keyOf(each) === keyOf(judge)));
  return { judges: [...earlier, ...added], dispose: copy.dispose };
}
