import { join } from "@std/path";
import { isDirectory, isInside, PromptRunError, realPath } from "../base/mod.ts";
import {
  type Context,
  displayPath,
  type SourceFile,
  stateFolder,
  type TrustItem,
  type Workspace,
} from "../workspace/mod.ts";

/** Stands for the project as a whole. `--trust` approves it along with all that it finds. */
export function wholeProject({ sources }: Workspace): TrustItem {
  return { path: sources.root, summary: "the agents may load this checkout", content: "project" };
}

/** The items that the user has not approved. It never asks. */
export async function unapproved(
  workspace: Workspace,
  items: readonly TrustItem[],
): Promise<TrustItem[]> {
  if (items.length === 0 || workspace.env.PROMPT_RUN_TRUST === "1") return [];
  const state = stateFolder(workspace);
  if (state === undefined || !isDirectory(join(state, "trust"))) return [...items];
  return await (await import("./records.ts")).unrecorded(workspace, items);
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
    await (await import("./records.ts")).approve(workspace, missing);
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

/** What must be approved before these files reach a model. */
export function linkTrustItems(workspace: Workspace, files: readonly SourceFile[]): TrustItem[] {
  return files.filter(({ origin }) => origin === "project")
    .flatMap(({ path }) => outsideItem(workspace, path) ?? []);
}
