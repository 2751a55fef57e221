// In the first release, any unknown option was the prompt's. Such calls must keep their meaning.

import {
  assemble,
  holdsAny,
  loadPrompt,
  RUN_KEYS,
  takesWords,
  variableKey,
} from "../prompt/mod.ts";
import { knownNames } from "../run/mod.ts";
import { findPromptOrFile, type PromptLocation, type Workspace } from "../workspace/mod.ts";
import type { CommandLine, Keeps } from "./parse.ts";

/** The names that a prompt or a workflow declares or uses, and whether it takes any other word. */
async function claimsOf(
  location: PromptLocation,
  workspace: Workspace,
): Promise<{ has(key: string): boolean; takesAll: boolean }> {
  if (location.kind === "workflow") {
    const { mentions, readWorkflow } = await import("../workflows/mod.ts");
    const { workflow } = await readWorkflow(location);
    return {
      has: (key) =>
        !!workflow &&
        (workflow.parameters.some(({ name }) => variableKey(name) === key) ||
          mentions(workflow, key)),
      takesAll: !!workflow && mentions(workflow, "ARGUMENTS"),
    };
  }
  const prompt = await loadPrompt(location);
  const { pieces } = await assemble(prompt, workspace);
  const known = knownNames(prompt, pieces);
  const takesAll = !prompt.metadata.rules.review &&
    (takesWords(pieces) || !holdsAny(prompt.header, RUN_KEYS));
  return { has: (key) => known.has(key), takesAll };
}

/** Which of the newer options the call's prompt or action keeps as words of its own. */
export async function keeperOf(
  { action, options, words: [name] }: CommandLine,
  workspace: Workspace,
): Promise<Keeps> {
  if (action === "reminder" || (action === "provider" && options.provider !== "git_diff")) {
    return () => true;
  }
  const isNamed = name !== undefined && (action === undefined || action === "setup") &&
    !/^--|=/.test(name);
  const location = isNamed ? findPromptOrFile(workspace, name) : undefined;
  if (location === undefined || location.origin === "built-in") return () => false;
  const { has, takesAll } = await claimsOf(location, workspace);
  return (option, followsName) => has(variableKey(option)) || (takesAll && followsName);
}
