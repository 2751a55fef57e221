import { LIMITS, PromptRunError } from "../base/mod.ts";
import { isGate, misplacedVerdicts, misspeltVerdicts, type Prompt } from "../prompt/mod.ts";
import {
  type Context,
  displayPath,
  findPrompt,
  findPromptOrFile,
  nestingDepth,
  type PromptLocation,
  type Workspace,
} from "../workspace/mod.ts";
import type { Request } from "./request.ts";

/** Throws where runs nest too deep to do `action`. Else one that starts itself would never end. */
export function refuseDeepNesting(workspace: Workspace, action: string, hint: string): void {
  if (nestingDepth(workspace) < LIMITS.nestedRuns) return;
  const cause = `runs already nest ${LIMITS.nestedRuns} deep`;
  throw new PromptRunError("usage", `Cannot ${action}: ${cause}`, { hint });
}

/** Finds what a request names, unless runs already nest too deep. */
export function locate({ name, caller }: Request, workspace: Workspace): PromptLocation {
  const hint = "A prompt probably calls itself, through a command or a tool. Break that loop.";
  refuseDeepNesting(workspace, `run "${name}"`, hint);
  return caller === "model" ? findPrompt(workspace, name) : findPromptOrFile(workspace, name);
}

/** Throws unless this caller may run this prompt in this way. */
export function admit(prompt: Prompt, request: Request, { workspace, interaction }: Context): void {
  const { name, metadata, header, file: { path } } = prompt;
  const refuse = (cause: string, key: string, hint: string): PromptRunError =>
    new PromptRunError("usage", `Cannot run ${name}: ${cause}`, {
      path,
      line: header.lines[key],
      hint,
    });
  if (!request.step && request.caller === "model" && !metadata.modelMayInvoke) {
    throw refuse(
      'it sets "disable-model-invocation"',
      "disable_model_invocation",
      "Ask the user to run it.",
    );
  }
  if (!request.step && request.caller !== "model" && !metadata.userMayInvoke) {
    throw refuse(
      'it sets "user-invocable: false"',
      "user_invocable",
      "Remove that line to run it by hand.",
    );
  }
  for (const { line, message } of [...misspeltVerdicts(header), ...misplacedVerdicts(header)]) {
    interaction.warn(`${displayPath(workspace, path)}:${line}: ${message}`);
  }
  if (request.options?.gate && !isGate(metadata.rules)) {
    throw refuse(
      "--gate needs a prompt that gives a verdict",
      "",
      'Add "pass_sentinel" to its metadata, or remove the file if it shadows a gate.',
    );
  }
}
