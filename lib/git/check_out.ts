import { dirname, join, relative, resolve } from "@std/path";
import { isDirectory, isFile, isInside, LIMITS, messageOf, PromptRunError } from "../base/mod.ts";
import { type Context, Scratch, type Workspace } from "../workspace/mod.ts";
import { git, type GitContext, tryGit } from "./git.ts";
import { listTree, MODES, readBlobs, type TreeEntry } from "./objects.ts";
import type { Range } from "./patch.ts";
import { Refs } from "./refs.ts";

/** A workspace that leads into a temporary copy of a commit. */
export interface CheckedOutRef {
  workspace: Workspace;
  /** Deletes the copy. */
  dispose(): void;
}

const IN_PROMPT_TREE = /(^|\/)(prompts|\.claude|\.gemini|\.prompt-run|\.swissarmyhammer)(\/|$)/;
/** Git itself never writes such a path, but a tree can be forged to hold one. */
const UNSAFE_PATH = /(^|[\\/])(\.\.|\.git)([\\/]|$)/i;

/**
 * Copies a whole tree, since a prompt may include any file of it. A checkout would apply the
 * filters and encodings that the change under review can set, so the bytes are taken as stored.
 */
export async function copyTree(
  tree: ReadonlyMap<string, TreeEntry>,
  root: string,
  context: GitContext,
): Promise<void> {
  const entries = [...tree].flatMap(([path, { mode, name }]) => {
    if (UNSAFE_PATH.test(path) || mode === MODES.submodule) return [];
    // No reader takes a file past this size, so the rest of a big one need not be written.
    const maxBytes = mode === MODES.executable ? Infinity : LIMITS.promptFileBytes + 1;
    return [{ name, maxBytes, mode, target: join(root, path) }];
  });
  for (const folder of new Set(entries.map(({ target }) => dirname(target)))) {
    Deno.mkdirSync(folder, { recursive: true });
  }
  const links = new Map<string, string>();
  let copied = 0;
  await readBlobs(entries, context, ({ mode, target }, bytes) => {
    copied++;
    if (mode === MODES.link) links.set(target, new TextDecoder().decode(bytes));
    else Deno.writeFileSync(target, bytes, { mode: mode === MODES.executable ? 0o700 : 0o600 });
  });
  if (copied < entries.length) throw new Error("the repository lacks some of its files");
  // Links come last, so that nothing is written through one.
  for (const [path, leadsTo] of links) {
    const target = resolve(dirname(path), leadsTo);
    if (Deno.build.os !== "windows") Deno.symlinkSync(leadsTo, path);
    // Windows lets only some users make symbolic links, and everyone a junction or a copy.
    else if (isInside(root, target) && isDirectory(target)) {
      Deno.symlinkSync(target, path, { type: "junction" });
    } else if (isInside(root, target) && isFile(target)) Deno.copyFileSync(target, path);
  }
}

/** In a partial clone, git would fetch each file of the commit by itself. */
async function fetchMissing(commit: string, context: GitContext): Promise<void> {
  const { stdout: settings } = await tryGit(context, [
    "config",
    "--get-regexp",
    String.raw`^remote\..*\.promisor$`,
  ]);
  const remote = /^remote\.(.*)\.promisor true$/m.exec(settings)?.[1];
  if (remote === undefined) return;
  const { stdout } = await git(context, [
    "rev-list",
    "--objects",
    "--missing=print",
    `${commit}^{tree}`,
  ]);
  const input = stdout.match(/(?<=^\?)\w+\n/gm)?.join("");
  const flags = [
    "--no-tags",
    "--no-write-fetch-head",
    "--recurse-submodules=no",
    "--filter=blob:none",
    "--stdin",
  ];
  if (input) {
    await git(context, ["-c", "fetch.negotiationAlgorithm=noop", "fetch", ...flags, "--", remote], {
      input,
    });
  }
}

/** The workspace for `--prompts-from`: it runs in the checkout, and reads its prompts from `ref`. */
export async function checkOutRef(ref: string, context: Context): Promise<CheckedOutRef> {
  const { workspace } = context;
  if (workspace.gitRoot === undefined) {
    throw new PromptRunError("usage", `Cannot read prompts from "${ref}" outside a git repository`);
  }
  const refs = await Refs.read(context, [ref]);
  const revision = refs.find(ref);
  if (revision === undefined) throw await refs.missing(ref);
  const tree = await listTree(revision.commit, context);
  const [submodule] =
    [...tree].find(([path, { mode }]) => mode === MODES.submodule && IN_PROMPT_TREE.test(path)) ??
      [];
  if (submodule !== undefined) {
    // Going on would run a built-in prompt in place of the team's.
    throw new PromptRunError("context", `Cannot read the submodule "${submodule}" from "${ref}"`, {
      hint: "--prompts-from reads only committed files. Commit a copy of those prompts.",
    });
  }
  await fetchMissing(revision.commit, context);
  const { root, dispose } = await temporaryCopy(tree, `"${ref}"`, context);
  const cwd = join(root, relative(workspace.root, workspace.cwd));
  return { workspace: { ...workspace, sources: { root, cwd, ref } }, dispose };
}

async function temporaryCopy(
  tree: ReadonlyMap<string, TreeEntry>,
  what: string,
  context: GitContext,
): Promise<{ root: string; dispose(): void }> {
  const scratch = new Scratch(context.workspace);
  try {
    await copyTree(tree, scratch.folder, context);
    return { root: scratch.folder, dispose: () => scratch.remove() };
  } catch (error) {
    scratch.remove();
    if (error instanceof PromptRunError || context.signal.aborted) throw error;
    throw new PromptRunError("context", `Cannot copy ${what}: ${messageOf(error)}`, {
      hint: "Check that TMPDIR is writable and has room.",
    });
  }
}

/** A workspace whose files are the new side of a change: this one, or else a copy. */
export async function checkOutNewSide(
  range: Range | undefined,
  context: GitContext,
): Promise<CheckedOutRef> {
  const { workspace } = context;
  const isAtHand = range === undefined || range.unstaged ||
    (await tryGit(context, [
        "diff",
        "--quiet",
        "--no-ext-diff",
        "--no-relative",
        ...range.to ? [range.to] : [],
        "--",
      ])).code === 0;
  if (isAtHand) return { workspace, dispose() {} };
  const { root, dispose } = await temporaryCopy(
    await listTree(range.to, context),
    range.description,
    context,
  );
  return { workspace: { ...workspace, cwd: root, root, gitRoot: undefined }, dispose };
}
