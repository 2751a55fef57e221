import { dirname, join, relative } from "@std/path";
import { LIMITS, messageOf, PromptRunError, realPath, remove } from "../base/mod.ts";
import type { Context, Workspace } from "../workspace/mod.ts";
import { git } from "./git.ts";
import { readBlobs } from "./objects.ts";
import { Refs } from "./refs.ts";

/** A workspace whose prompts come from a copy of a commit. */
export interface CheckedOutRef {
  workspace: Workspace;
  /** Deletes the copy. */
  dispose(): void;
}

const MODES = { link: "120000", submodule: "160000", executable: "100755" };
const IN_PROMPT_TREE = /(^|\/)(prompts|\.claude|\.gemini|\.prompt-run|\.swissarmyhammer)(\/|$)/;
/** Git itself never writes such a path, but a tree can be forged to hold one. */
const UNSAFE_PATH = /(^|[\\/])(\.\.|\.git)([\\/]|$)/i;

/**
 * Copies the whole commit, since a prompt may include any file of it. A checkout would apply the
 * filters and encodings that the change under review can set, so the bytes are taken as stored.
 */
async function copyCommit(commit: string, root: string, context: Context): Promise<void> {
  const { stdout } = await git(context, ["ls-tree", "-r", "-z", "--full-tree", commit]);
  const entries = stdout.split("\0").flatMap((record) => {
    const [, mode, name, path] = /^(\d+) \w+ (\w+)\t(.+)$/s.exec(record) ?? [];
    if (!mode || !name || !path || UNSAFE_PATH.test(path)) return [];
    if (mode === MODES.submodule) {
      if (IN_PROMPT_TREE.test(path)) {
        context.interaction.warn(`--prompts-from does not read the submodule "${path}"`);
      }
      return [];
    }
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
  for (const [path, leadsTo] of links) Deno.symlinkSync(leadsTo, path, { type: "file" });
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
  let folder: string | undefined;
  const dispose = (): void => void (folder !== undefined && remove(folder));
  try {
    folder = Deno.makeTempDirSync({
      dir: workspace.env.TMPDIR || undefined,
      prefix: "prompt-run-",
    });
    const root = realPath(folder);
    const cwd = join(root, relative(workspace.root, workspace.cwd));
    await copyCommit(revision.commit, root, context);
    return { workspace: { ...workspace, sources: { root, cwd, ref } }, dispose };
  } catch (error) {
    dispose();
    if (error instanceof PromptRunError || context.signal.aborted) throw error;
    throw new PromptRunError("context", `Cannot copy "${ref}": ${messageOf(error)}`, {
      hint: "Check that TMPDIR is writable and has room.",
    });
  }
}
