// A link in a cloned project could put any file of the user's into a system prompt.
import type { Context, TrustItem } from "../workspace/context.ts";
import { isInside, realPath } from "../workspace/files.ts";
import type { SourceFile } from "../workspace/layers.ts";
import { requireTrust, unapproved } from "../workspace/trust.ts";
import { displayPath, type Workspace } from "../workspace/workspace.ts";

/** The place whose files override the built-in catalogue. */
export interface SystemContext extends Context {
  /** Never ask for trust: leave out what lacks it, with a warning. */
  dryRun?: boolean;
}

/** What must be approved before these files reach a model. */
export function linkTrustItems(workspace: Workspace, files: readonly SourceFile[]): TrustItem[] {
  const root = realPath(workspace.sources.root);
  return files.filter(({ origin }) => origin === "project").flatMap(({ path }) => {
    const real = realPath(path);
    if (isInside(root, real)) return [];
    return { path, summary: `reads ${real}, outside the project`, content: real };
  });
}

/** The files that may be sent. Unless this is a dry run, that is all of them, or it throws. */
export async function admitted(
  files: readonly SourceFile[],
  context: SystemContext,
): Promise<SourceFile[]> {
  const { workspace, interaction } = context;
  const items = linkTrustItems(workspace, files);
  if (!context.dryRun) await requireTrust(context, items);
  const refused = context.dryRun ? await unapproved(workspace, items) : [];
  for (const { path, summary } of refused) {
    interaction.warn(
      `${displayPath(workspace, path)} is left out until it is trusted: it ${summary}`,
    );
  }
  return files.filter((file) => !refused.some(({ path }) => path === file.path));
}
