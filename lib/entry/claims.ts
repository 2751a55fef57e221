import {
  assemble,
  holdsAny,
  isEffect,
  loadPrompt,
  RUN_KEYS,
  takesWords,
  variableKey,
} from "../prompt/mod.ts";
import { knownNames } from "../run/mod.ts";
import type { PromptLocation, Workspace } from "../workspace/mod.ts";

/** The names that a prompt or a workflow declares or uses, whether it takes any other word, and whether it gathers context. */
export async function claimsOf(
  location: PromptLocation,
  workspace: Workspace,
): Promise<
  { has(key: string): boolean; takesAll: boolean; takesWords: boolean; gathers: boolean }
> {
  if (location.kind === "workflow") {
    const { mentions, readWorkflow } = await import("../workflows/mod.ts");
    const { workflow } = await readWorkflow(location);
    const takesWords = !!workflow && mentions(workflow, "ARGUMENTS");
    return {
      has: (key) =>
        !!workflow &&
        (workflow.parameters.some(({ name }) => variableKey(name) === key) ||
          mentions(workflow, key)),
      takesAll: takesWords,
      takesWords,
      gathers: true,
    };
  }
  const prompt = await loadPrompt(location);
  const { pieces } = await assemble(prompt, workspace);
  const known = knownNames(prompt, pieces);
  const takesAll = !prompt.metadata.rules.review &&
    (takesWords(pieces) || !holdsAny(prompt.header, RUN_KEYS));
  return {
    has: (key) => known.has(key),
    takesAll,
    gathers: prompt.metadata.providers.length > 0 ||
      pieces.some(({ template }) =>
        template?.segments.filter(isEffect).some(({ type }) => type === "shell")
      ),
    takesWords: takesWords(pieces) || prompt.metadata.filesAsInput ||
      prompt.metadata.args.some((arg) => arg.positional),
  };
}
