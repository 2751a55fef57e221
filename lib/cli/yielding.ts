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
import { type CommandLine, type Keeps, RUN_OPTION_NAMES } from "./parse.ts";

/** The names that a prompt or a workflow declares or uses, and whether it takes any other word. */
export async function claimsOf(
  location: PromptLocation,
  workspace: Workspace,
): Promise<{ has(key: string): boolean; takesAll: boolean; takesWords: boolean }> {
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
    takesWords: takesWords(pieces) || prompt.metadata.args.some((arg) => arg.positional),
  };
}

/** Which of the newer options the call's prompt or action keeps as words of its own. */
export async function keeperOf(
  { action, options, words: [name] }: CommandLine,
  workspace: Workspace,
): Promise<Keeps> {
  if (action === "reminder" || (action === "provider" && options.provider !== "git_diff")) {
    return () => true;
  }
  const isNamed = name !== undefined &&
    (action === undefined || action === "setup" || options.hook === "pre-commit") &&
    !/^--|=/.test(name);
  const location = isNamed ? findPromptOrFile(workspace, name) : undefined;
  if (location === undefined) return () => false;
  const claims = location.origin === "built-in" ? undefined : await claimsOf(location, workspace);
  return (option, followsName) =>
    !RUN_OPTION_NAMES.includes(option) ||
    !!claims && (claims.has(variableKey(option)) || (claims.takesAll && followsName));
}
