// In the first release, any unknown option was the prompt's. Such calls must keep their meaning.

import { claimsOf } from "../entry/mod.ts";
import { variableKey } from "../prompt/mod.ts";
import { findPromptOrFile, type Workspace } from "../workspace/mod.ts";
import { type CommandLine, type Keeps, RUN_OPTION_NAMES } from "./parse.ts";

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
