import type { Workspace } from "../workspace/workspace.ts";

/** The catalogue's entries of one kind. */
export function listCatalogue(
  _kind: "subagent" | "reminder" | "part",
  _workspace: Workspace,
  _catalog?: string,
): Promise<{ name: string; description: string; path: string }[]> {
  throw new Error("Not built yet");
}
