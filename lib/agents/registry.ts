import { AgentError, didYouMean, PromptRunError } from "../base/mod.ts";
import type { Config, Workspace } from "../workspace/mod.ts";
import type { Agent } from "./agent.ts";

/** A CLI that has a backend of its own. */
interface Native {
  label: string;
  npmPackage: string;
  /** The ids of its models. Bedrock and gateways put a region or a vendor first. */
  models: RegExp;
  load(workspace: Workspace): Promise<Agent>;
}

/** Where no agent was chosen, the first of these that can answer does. */
export const NATIVE: ReadonlyMap<string, Native> = new Map<string, Native>([
  ["gemini", {
    label: "Gemini",
    npmPackage: "@google/gemini-cli",
    models: /(^|[./:-])(gemini|gemma)(-|$)|^(auto|pro|flash|flash-lite)$/i,
    load: async (workspace) => (await import("./gemini/agent.ts")).geminiAgent(workspace),
  }],
  ["claude", {
    label: "Claude",
    npmPackage: "@anthropic-ai/claude-code",
    models: /(^|[./:])claude(-|$)|^(opus|sonnet|haiku|fable|opusplan|inherit)([-[\d].*)?$/i,
    load: async (workspace) => (await import("./claude/agent.ts")).claudeAgent(workspace),
  }],
]);
export const NATIVE_NAMES: readonly string[] = [...NATIVE.keys()];
export const DEFAULT_AGENT: string = NATIVE_NAMES[0] ?? "";
export const STAND_INS: readonly string[] = NATIVE_NAMES.slice(1);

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
  const native = NATIVE.get(name);
  if (native) return await native.load(workspace);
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

/** The CLI that a model id belongs to, so that a prompt's `model` never goes to another one. */
export function familyOfModel(id: string): string | undefined {
  return [...NATIVE].findLast(([, { models }]) => models.test(id))?.[0];
}

/** The error for an agent that is not installed or, with no name, for there being none at all. */
export function notInstalled(agent?: Agent): AgentError {
  const install = ({ npmPackage }: Native): string => `npm install -g ${npmPackage}`;
  if (agent === undefined) {
    const hint = [
      "Install one, and start it once to sign in:",
      ...[...NATIVE.values()].map(install),
    ];
    const message = `Cannot find an agent: neither ${NATIVE_NAMES.join(" nor ")} is on PATH`;
    return new AgentError("missing", message, { hint: hint.join("\n  ") });
  }
  const native = NATIVE.get(agent.kind);
  const hint = native
    ? `Install it with "${install(native)}", or choose another with --agent.`
    : `Check agents.${agent.name}.command in prompt_config.json, and PATH.`;
  return new AgentError("missing", `Cannot find the program of the agent "${agent.name}"`, {
    hint,
  });
}
