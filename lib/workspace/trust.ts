import { join, relative } from "@std/path";
import { PromptRunError } from "../errors.ts";
import { isRecord, sha256 } from "../text.ts";
import type { Context, TrustItem } from "./context.ts";
import { isDirectory, isInside, realPath, remove, writeAtomically } from "./files.ts";
import { displayPath, projectIdentity, stateFolder, type Workspace } from "./workspace.ts";

const FORMAT_VERSION = 1;

/** Stands for the project as a whole. `--trust` approves it along with all that it finds. */
export function wholeProject({ sources }: Workspace): TrustItem {
  return { path: sources.root, summary: "the agents may load this checkout", content: "project" };
}

/** One file for each approval, so that runs at the same time cannot lose each other's. */
async function recordFolder(workspace: Workspace): Promise<string | undefined> {
  const state = stateFolder(workspace);
  return state && join(state, "trust", await sha256(projectIdentity(workspace)));
}

function hashOf({ sources }: Workspace, { path, content }: TrustItem): Promise<string> {
  const name = isInside(sources.root, path) ? relative(sources.root, path) : path;
  return sha256(JSON.stringify([name, content]));
}

/** A record that is damaged or from a newer release approves nothing. */
function isRecorded(folder: string, hash: string): boolean {
  try {
    const record: unknown = JSON.parse(Deno.readTextFileSync(join(folder, `${hash}.json`)));
    return isRecord(record) && record.version === FORMAT_VERSION && record.hash === hash;
  } catch {
    return false;
  }
}

/** The items that the user has not approved. It never asks. */
export async function unapproved(
  workspace: Workspace,
  items: readonly TrustItem[],
): Promise<TrustItem[]> {
  if (items.length === 0 || workspace.env.PROMPT_RUN_TRUST === "1") return [];
  const state = stateFolder(workspace);
  const folder = state && isDirectory(join(state, "trust")) && await recordFolder(workspace);
  if (!folder) return [...items];
  const hashes = await Promise.all(items.map((item) => hashOf(workspace, item)));
  return items.filter((_, index) => !isRecorded(folder, hashes[index] ?? ""));
}

/** Records the user's approval of these items. */
export async function approve(workspace: Workspace, items: readonly TrustItem[]): Promise<void> {
  const folder = await recordFolder(workspace);
  if (folder === undefined) {
    throw new PromptRunError("trust", "Cannot record trust: there is no home folder", {
      hint: "Set HOME or XDG_STATE_HOME, or grant trust for one run with PROMPT_RUN_TRUST=1.",
    });
  }
  const project = projectIdentity(workspace);
  for (const item of items) {
    const hash = await hashOf(workspace, item);
    const record = { version: FORMAT_VERSION, hash, project, path: item.path };
    writeAtomically(join(folder, `${hash}.json`), JSON.stringify(record), { private: true });
  }
}

/** Forgets every approval for the project, and says whether there were any. */
export async function forgetTrust(workspace: Workspace): Promise<boolean> {
  const folder = await recordFolder(workspace);
  return folder !== undefined && remove(folder);
}

/** The items as an indented list. */
export function describeTrustItems(workspace: Workspace, items: readonly TrustItem[]): string {
  return items.map(({ path, summary }) =>
    `  ${displayPath(workspace, path)}: ${summary.replaceAll("\n", "\n    ")}`
  ).join("\n");
}

/** Returns once all the items are approved, asking where the front end can. Otherwise it throws. */
export async function requireTrust(context: Context, items: readonly TrustItem[]): Promise<void> {
  const { workspace, interaction, signal } = context;
  const missing = await unapproved(workspace, items);
  if (missing.length === 0) return;
  if (!await interaction.askTrust?.(missing, signal)) {
    const list = describeTrustItems(workspace, missing);
    throw new PromptRunError("trust", `This project is not trusted to do this:\n${list}`, {
      hint: 'Read it, then run "prompt-run --trust". In CI on your own branches, set ' +
        "PROMPT_RUN_TRUST=1.",
    });
  }
  try {
    await approve(workspace, missing);
  } catch (error) {
    if (!(error instanceof PromptRunError)) throw error;
    interaction.warn(`Trust holds for this run only. ${error.message}`);
  }
}

/** What to approve before a file that the project names is read, if it really lies outside. */
export function outsideItem({ root, sources }: Workspace, path: string): TrustItem | undefined {
  const real = realPath(path);
  if (isInside(root, real) || isInside(sources.root, real)) return undefined;
  return { path, summary: `sends ${real}, which is outside the project`, content: real };
}

/**
 * The items that must be left out. A real run leaves out none: it asks, or throws. A dry run never
 * asks, and warns of what it leaves out.
 */
export async function withheld(
  context: Context,
  items: readonly TrustItem[],
  dryRun: boolean | undefined,
): Promise<TrustItem[]> {
  if (!dryRun) return await requireTrust(context, items).then(() => []);
  const missing = await unapproved(context.workspace, items);
  if (missing.length > 0) {
    const list = describeTrustItems(context.workspace, missing);
    context.interaction.warn(
      `A real run needs "prompt-run --trust" first. Not done here:\n${list}`,
    );
  }
  return missing;
}
