import type { Context } from "../workspace/context.ts";
import type { Workspace } from "../workspace/workspace.ts";

export function snapshotOf(
  _ref: string,
  _context: Context,
): Promise<{ workspace: Workspace; dispose(): void }> {
  throw new Error("Not built yet");
}
