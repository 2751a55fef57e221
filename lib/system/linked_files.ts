// A link in a cloned project could put any file of the user's into a system prompt.
import { linkTrustItems, withheld } from "../trust/mod.ts";
import type { Context, SourceFile } from "../workspace/mod.ts";

/** The place whose files override the built-in catalogue. */
export interface SystemContext extends Context {
  /** Never ask for trust: leave out what lacks it, with a warning. */
  dryRun?: boolean;
}

/** The files that may be sent. Unless this is a dry run, that is all of them, or it throws. */
export async function admitted(
  files: readonly SourceFile[],
  context: SystemContext,
): Promise<SourceFile[]> {
  const refused = await withheld(context, linkTrustItems(context.workspace, files), context.dryRun);
  return files.filter((file) => !refused.some(({ path }) => path === file.path));
}
