import type { Interaction } from "../../workspace/context.ts";
import type { Workspace } from "../../workspace/workspace.ts";

/** The questions that a run can put to its user. */
export type Questions = Required<
  Pick<Interaction, "askArgument" | "askTrust" | "askPermission" | "waitForUser">
>;

/** Asks on the controlling terminal, whatever stdin is. */
export function terminalQuestions(workspace: Workspace): Questions {
  throw new Error(`Not built yet: ${workspace.cwd}`);
}
