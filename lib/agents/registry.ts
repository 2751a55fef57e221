import { didYouMean, PromptRunError } from "../base/mod.ts";
import type { Config, Workspace } from "../workspace/mod.ts";
import type { Agent } from "./agent.ts";

/** The agent of this name in the config. Only its own backend is loaded, and nothing starts. */
export async function createAgent(
  name: string,
  config: Config,
  workspace: Workspace,
): Promise<Agent> {
  const settings = config.agents.get(name);
  if (settings?.command !== undefined) {
    const { configuredAgent } = await import("./configured.ts");
    return configuredAgent(name, settings.command.argv, settings.protocol ?? "command", workspace);
  }
  if (name === "gemini") return (await import("./gemini/agent.ts")).geminiAgent(workspace);
  if (name === "claude") return (await import("./claude/agent.ts")).claudeAgent(workspace);
  if (settings !== undefined) {
    throw new PromptRunError("usage", `Cannot start agent "${name}": it has no "command"`, {
      path: config.layers.find(({ config }) => config.agents?.[name])?.file.path,
      hint: 'Add one, such as "command": ["ollama", "run", "qwen3"].',
    });
  }
  const names = [...config.agents.keys()];
  throw new PromptRunError("usage", `Cannot find agent "${name}"`, {
    hint: `${didYouMean(name, names)}The agents are ${names.join(", ")}.`,
  });
}

/** The CLI that a model id belongs to, so that a prompt's `model` never goes to the other one. */
export function familyOfModel(id: string): "claude" | "gemini" | undefined {
  // Bedrock and gateways put a region or a vendor first: `us.anthropic.claude-…`.
  if (/(^|[./:])claude(-|$)/i.test(id)) return "claude";
  if (/^(opus|sonnet|haiku|fable|opusplan|inherit)([-[\d].*)?$/i.test(id)) return "claude";
  if (/(^|[./:-])(gemini|gemma)(-|$)/i.test(id)) return "gemini";
  return /^(auto|pro|flash|flash-lite)$/i.test(id) ? "gemini" : undefined;
}
