// A link in a cloned project could put any file of the user's into a system prompt.
import type { Context, TrustItem } from "../workspace/context.ts";
import type { SourceFile } from "../workspace/layers.ts";
import { outsideItem, withheld } from "../workspace/trust.ts";
import type { Workspace } from "../workspace/workspace.ts";

/** The place whose files override the built-in catalogue. */
export interface SystemContext extends Context {
  /** Never ask for trust: leave out what lacks it, with a warning. */
  dryRun?: boolean;
}

/** What must be approved before these files reach a model. */
export function linkTrustItems(workspace: Workspace, files: readonly SourceFile[]): TrustItem[] {
  return files.filter(({ origin }) => origin === "project")
    .flatMap(({ path }) => outsideItem(workspace, path) ?? []);
}

/** The files that may be sent. Unless this is a dry run, that is all of them, or it throws. */
export async function admitted(
  files: readonly SourceFile[],
  context: SystemContext,
): Promise<SourceFile[]> {
  const refused = await withheld(context, linkTrustItems(context.workspace, files), context.dryRun);
  return files.filter((file) => !refused.some(({ path }) => path === file.path));
}
