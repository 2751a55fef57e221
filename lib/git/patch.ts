import { formatBytes, LIMITS, messageOf, PromptRunError } from "../base/mod.ts";
import { OutputTooLarge } from "../process/mod.ts";
import { Scratch } from "../workspace/mod.ts";
import { type FileDiff, type Hunk, parseDiff } from "./diff.ts";
import { git, type GitContext, tryGit } from "./git.ts";

/** The two sides of a change. */
export interface Range {
  /** The old commit. Without it that is HEAD, if there is one yet. */
  from?: string;
  /** The new commit. Without it that is the index. */
  to?: string;
  /** It goes from the index to the working tree. */
  unstaged?: true;
  /** How a note names it. */
  description: string;
}

// Every setting that could restyle the patch, or keep something out of it, is overruled.
// deno-fmt-ignore
const PLAIN_DIFF = [
  "-c", "core.quotePath=false", "-c", "diff.relative=false", "-c", "diff.suppressBlankEmpty=false",
  // Git only names a larger file, so that a huge one which is to be left out is never read.
  "-c", "core.bigFileThreshold=32m",
  "diff", "--no-color", "--no-ext-diff", "--no-textconv", "--unified=3", "--inter-hunk-context=0",
  "--src-prefix=a/", "--dst-prefix=b/", "--find-renames", "--submodule=short",
  "--ignore-submodules=none",
];
const PLAIN_ENVIRONMENT = {
  GIT_DIFF_OPTS: "",
  GIT_LITERAL_PATHSPECS: "0",
  GIT_GLOB_PATHSPECS: "0",
  GIT_NOGLOB_PATHSPECS: "0",
  GIT_ICASE_PATHSPECS: "0",
};
/** Well inside the shortest command line, which is Windows's. */
const PATHSPEC_CHARS = 24_000;

/** The patch of a range, with `more` options and paths. */
export async function patchOf(
  { from, to, unstaged }: Range,
  context: GitContext,
  more: readonly string[] = ["--"],
): Promise<string> {
  const sides = [...to === undefined && !unstaged ? ["--cached"] : [], from ?? [], to ?? []].flat();
  const options = { env: PLAIN_ENVIRONMENT, cwd: context.workspace.gitRoot };
  try {
    const { stdout } = await git(context, [...PLAIN_DIFF, ...sides, ...more], options);
    const conflict = /(?:^|\n)(?:\* Unmerged path|diff --cc) (.*)/.exec(stdout)?.[1];
    if (conflict === undefined) return stdout;
    throw new PromptRunError(
      "context",
      `Cannot read the change: "${conflict}" has an unresolved conflict`,
      {
        hint: 'Resolve it, and run "git add" on it.',
      },
    );
  } catch (error) {
    if (error instanceof OutputTooLarge) throw patchTooLarge();
    // In a repository that it refuses, such as another user's, `git diff` only prints its usage.
    if (messageOf(error).includes("--no-index")) {
      await git(context, ["rev-parse", "--git-dir"], options);
    }
    throw error;
  }
}

function patchTooLarge(): PromptRunError {
  return new PromptRunError("context", `The diff is larger than ${formatBytes(LIMITS.diffBytes)}`, {
    hint: "Split the change into smaller ones.",
  });
}

/** The patches of groups of paths as text, whatever git takes them for. A group may be a rename. */
export async function textPatchesOf(
  groups: readonly (readonly string[])[],
  range: Range,
  context: GitContext,
): Promise<FileDiff[]> {
  const batches: string[][] = [];
  let room = 0;
  for (const group of groups) {
    // A name that is not UTF-8 cannot be an argument, so a wildcard stands for its bad bytes.
    const specs = group.map((path) =>
      path.includes("\uFFFD")
        ? `:(top)${path.replace(/[\\*?[]/g, "\\$&").replace(/\uFFFD+/g, "*")}`
        : `:(top,literal)${path}`
    );
    room -= specs.join(" ").length + 1;
    if (room < 0) [room, batches[batches.length]] = [PATHSPEC_CHARS, []];
    batches.at(-1)?.push(...specs);
  }
  const patches: string[] = [];
  let size = 0;
  for (const specs of batches) {
    const patch = await patchOf(range, context, ["--text", "--", ...specs]);
    size += patch.length;
    if (size > LIMITS.diffBytes) throw patchTooLarge();
    patches.push(patch);
  }
  return patches.flatMap((patch) => parseDiff(patch).files);
}

/** The hunks that turn one text into another. */
export async function hunksBetween(
  before: string,
  after: string,
  context: GitContext,
): Promise<Hunk[]> {
  const scratch = new Scratch(context.workspace);
  try {
    const files = [scratch.write("old", before), scratch.write("new", after)];
    const options = { env: PLAIN_ENVIRONMENT, cwd: scratch.folder };
    const { code, stdout, stderr } = await tryGit(context, [
      ...PLAIN_DIFF,
      "--no-index",
      "--text",
      ...files,
    ], options);
    const hunks = parseDiff(stdout).files[0]?.hunks ?? [];
    if (code === 0 || (code === 1 && hunks.length > 0)) return hunks;
    throw new PromptRunError("context", `git diff failed: ${stderr.trim()}`);
  } finally {
    scratch.remove();
  }
}
