// Which change a run is about.

import { resolve } from "@std/path";
import {
  anyGlob,
  count,
  NothingToRead,
  pathFrom,
  type PathTest,
  PromptRunError,
  withoutEscapes,
} from "../base/mod.ts";
import {
  type BranchChoice,
  branchRange,
  ciBranches,
  commitRange,
  type Diff,
  emptyTree,
  type FileDiff,
  git,
  listTree,
  noBase,
  parseDiff,
  patchOf,
  type Range,
  Refs,
  spanRange,
} from "../git/mod.ts";
import type { Context } from "../workspace/mod.ts";

/** What to review, in place of the staged change or the branch. At most one of the first four. */
export interface ChangeChoice {
  /** One commit. */
  commit?: string;
  /** The commits of `A..B`. */
  range?: string;
  /** What is edited and not yet staged. */
  unstaged?: boolean;
  /** The text of a diff. */
  diff?: string;
  /** Globs. Only the files that they meet are shown. */
  paths?: readonly string[];
  /** @internal Two commits that are known already. */
  sides?: Range;
}

/** All that has a say in which change is read. */
export interface ChangeRequest extends ChangeChoice, BranchChoice {
  /** The prompt is about a branch, whether or not one is named. */
  isForBranch: boolean;
  gate: boolean;
}

/** A change as git printed it, or as it was given. */
interface Patch {
  range?: Range;
  patch: string;
}

const STAGED: Range = { description: "the staged change" };
const UNSTAGED: Range = { unstaged: true, description: "the unstaged change" };

async function ofRange(range: Range, context: Context): Promise<Patch> {
  return { range, patch: await patchOf(range, context) };
}

/** A blank diff is more often a command that failed than a sign that there is no change. */
async function ofText(
  text: string,
  { gate }: ChangeRequest,
  context: Context,
  isStrict: boolean,
): Promise<Patch> {
  if (/\S/.test(text)) {
    return { patch: text.includes("\x1b[") && /^\s*\S\[/.test(text) ? withoutEscapes(text) : text };
  }
  const isDoubtful = gate &&
    (isStrict || (context.workspace.gitRoot && await patchOf(STAGED, context) !== ""));
  if (!isDoubtful) return { patch: "" };
  throw new PromptRunError("context", "Cannot review the given diff: it is empty", {
    hint: "Check the command that made it. Give no diff to have git read the change.",
  });
}

/** What the pre-commit framework says is being pushed, or checked with `--from-ref`. */
export async function managersRange(context: Context): Promise<Range | undefined> {
  const { PRE_COMMIT_FROM_REF: from, PRE_COMMIT_TO_REF: to, PRE_COMMIT_LOCAL_BRANCH: pushed } =
    context.workspace.env;
  if (from && to) return await spanRange(`${from}..${to}`, context);
  // It names no range for a push of a whole history.
  return pushed
    ? {
      from: await emptyTree(context),
      to: await (await Refs.read(context, [pushed])).require(pushed),
      description: `all of ${pushed}`,
    }
    : undefined;
}

async function ofBranch(request: ChangeRequest, context: Context): Promise<Patch> {
  const { workspace, interaction } = context;
  const range = await branchRange(request, context);
  if (range === undefined) {
    if (request.branch ?? request.base) throw noBase(request.branch ?? "HEAD");
    interaction.warn(
      "No base branch was found, so no commit was read. Name it with --base_branch.",
    );
    return await ofRange(STAGED, context);
  }
  const ci = ciBranches(workspace);
  // Git gives every hook a prefix, and only those of a commit an index.
  const isPush = workspace.env.GIT_PREFIX !== undefined && !workspace.env.GIT_INDEX_FILE;
  // A fix that is only staged must not cover for a commit that is on its way out.
  const commitsAlone = ci.isPullRequest || ((ci.isJob || isPush) && range.from !== range.head);
  const found = await ofRange(commitsAlone ? { ...range, to: range.head } : range, context);
  if (found.patch === "") await range.confirmEmpty();
  return found;
}

async function patchFor(
  request: ChangeRequest,
  context: Context,
  isStrict: boolean,
): Promise<Patch> {
  const { commit, range, unstaged, diff, branch, base, sides } = request;
  const named = Object.entries({
    "--commit": commit,
    "--range": range,
    "--unstaged": unstaged || undefined,
    "a given diff": diff,
    "--branch": diff === undefined ? branch ?? base : undefined,
  })
    .flatMap(([name, value]) => value === undefined ? [] : name);
  if (named.length > 1) {
    throw new PromptRunError("usage", `Cannot use ${named.join(" with ")}`, {
      hint: "Name one change.",
    });
  }
  if (diff !== undefined) return await ofText(diff, request, context, isStrict);
  const { workspace, interaction } = context;
  if (workspace.gitRoot === undefined && !workspace.env.GIT_DIR) {
    throw new NothingToRead(
      "There is no git repository here",
      "Run this inside one, or give the change with --diff-file.",
    );
  }
  if (commit !== undefined) return await ofRange(await commitRange(commit, context), context);
  if (range !== undefined) return await ofRange(await spanRange(range, context), context);
  if (unstaged) {
    const { stdout } = await git(context, ["ls-files", "--others", "--exclude-standard", "-z"], {
      cwd: workspace.gitRoot,
    });
    const untracked = stdout.split("\0").length - 1;
    if (untracked > 0) {
      interaction.warn(
        `Not read: ${count(untracked, "untracked file")}. "git add -N" brings a file in.`,
      );
    }
    return await ofRange(UNSTAGED, context);
  }
  const known = named.length === 0 && (sides ?? await managersRange(context));
  if (known) return await ofRange(known, context);
  return await (named.length > 0 || request.isForBranch
    ? ofBranch(request, context)
    : ofRange(STAGED, context));
}

/** The whole change that a request means. `isStrict` is `--gate`. */
export async function findChange(
  request: ChangeRequest,
  context: Context,
  isStrict: boolean,
): Promise<Diff> {
  const { range, patch } = await patchFor(request, context, isStrict);
  // Nobody reads the log of a green job, so one that compares nothing would pass for ever.
  if (patch === "" && request.gate && ciBranches(context.workspace).isPullRequest) {
    throw new PromptRunError(
      "context",
      `There is nothing to review in ${
        range?.description ?? "the given diff"
      }, though this job is for a pull request`,
      {
        hint:
          "Check out the request's head with its history, and run a review of the branch, such as dev:code-review.",
      },
    );
  }
  return { ...parseDiff(patch), range };
}

/** The files that `--paths` meets. A glob that meets nothing in the whole project is a slip. */
export async function filesWithin(
  globs: readonly string[],
  { files }: Diff,
  context: Context,
): Promise<FileDiff[]> {
  const { root, cwd, gitRoot } = context.workspace;
  const tests = globs.map((glob) => {
    const fromHere = pathFrom(root, resolve(cwd, glob));
    return { glob, meets: fromHere === "" ? () => true : anyGlob([glob, `/${fromHere}`]) };
  });
  const touches = (meets: PathTest, { path, oldPath }: FileDiff): boolean =>
    meets(path) || meets(oldPath);
  const idle = tests.filter(({ meets }) => !files.some((file) => touches(meets, file)));
  const tracked = idle.length > 0 && gitRoot
    ? [...(await listTree(undefined, context)).keys()]
    : [];
  const slip = globs.length === 0 ? "" : idle.find(({ meets }) => !tracked.some(meets))?.glob;
  if (slip !== undefined) {
    throw new PromptRunError("usage", `Cannot find any file for "${slip}" of --paths`, {
      hint: "Give globs with commas between them, such as --paths='src/**,*.sql'.",
    });
  }
  return files.filter((file) => tests.some(({ meets }) => touches(meets, file)));
}
