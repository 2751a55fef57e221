import { PromptRunError } from "../errors.ts";
import { LIMITS } from "../limits.ts";
import { nestingDepth } from "../workspace/environment.ts";
import type { Workspace } from "../workspace/workspace.ts";

/** Throws where runs nest too deep. Else an agent that starts a conversation could do so for ever. */
export function admitConversation(workspace: Workspace, hint: string): void {
  if (nestingDepth(workspace) < LIMITS.nestedRuns) return;
  const cause = `runs already nest ${LIMITS.nestedRuns} deep`;
  throw new PromptRunError("usage", `Cannot start a session: ${cause}`, { hint });
}
