import type { Workspace } from "../workspace/workspace.ts";

/** The reminder with this id, filled in, or `""` if there is none. */
export function renderReminder(
  _id: string,
  _variables: Readonly<Record<string, string | number>>,
  _workspace: Workspace,
): Promise<string> {
  throw new Error("Not built yet");
}
