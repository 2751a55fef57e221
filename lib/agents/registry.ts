import { PromptRunError } from "../errors.ts";
import { didYouMean } from "../text.ts";
import type { Config } from "../workspace/config.ts";
import type { Workspace } from "../workspace/workspace.ts";
import type { Agent } from "./agent.ts";

/** The agent of this name in the config. Only its own backend is loaded, and nothing starts. */
export async function createAgent(
  name: string,
  config: Config,
  workspace: Workspace,
): Promise<Agent> {
  const { command } = config.agents.get(name) ?? {};
  if (command !== undefined) {
    return (await import("./command/agent.ts")).commandAgent(name, command.argv, workspace);
  }
  const names = [...config.agents.keys()];
  throw new PromptRunError("usage", `Cannot find agent "${name}"`, {
    hint: `${didYouMean(name, names)}The agents are ${names.join(", ")}.`,
  });
}
