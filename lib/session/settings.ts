import { type Agent, createAgent, familyOfModel } from "../agents/mod.ts";
import type { Metadata } from "../prompt/mod.ts";
import type { SystemChoice } from "../system/mod.ts";
import type { Access } from "../trust/mod.ts";
import { type Config, type Context, unknownDefault } from "../workspace/mod.ts";
import type { RunOptions } from "./options.ts";

/** All that has a say in a session: flags, then the environment, the prompt and the config. */
export interface RequestedSettings {
  /** The flags. */
  options: RunOptions;
  /** The prompt's metadata, where there is a prompt. */
  metadata?: Metadata;
  /** The conversation under way. */
  inherited?: { agent?: string; mode?: string };
  /** The config. */
  config: Config;
}

/** Who answers, and how. */
export interface Settings {
  /** What these were settled from. */
  requested: RequestedSettings;
  /** The agent. */
  agent: Agent;
  /** Nobody chose the agent, so Claude may stand in. */
  mayFallBack: boolean;
  /** The model, where one was chosen. */
  model: string | undefined;
  /** What the agent may do. */
  access: Access | undefined;
  /** Further tools, in Claude's syntax. */
  allowedTools: readonly string[];
  /** The id of the mode. */
  mode: string | undefined;
  /** How the system prompt is made. */
  system: SystemChoice;
}

/** The agent that answers where none was chosen and Gemini cannot. */
export const STAND_IN = "claude";

function systemChoice({ options, metadata }: RequestedSettings): SystemChoice {
  const { append, ...flags } = options.system ?? {};
  const given = Object.fromEntries(
    Object.entries(flags).filter(([, value]) => value !== undefined),
  );
  const flagsSetBase = (flags.text ?? flags.subagent ?? flags.preset) !== undefined;
  const appended = [metadata?.system.append, append].filter(Boolean).join("\n\n");
  return { ...flagsSetBase ? {} : metadata?.system, ...given, append: appended || undefined };
}

async function settingsFor(
  name: string,
  requested: RequestedSettings,
  context: Context,
  standsIn = false,
): Promise<Settings> {
  const { options, metadata, config, inherited } = requested;
  const agent = await createAgent(name, config, context.workspace);
  const suits = (model: string | undefined): string | undefined =>
    model && (familyOfModel(model) ?? agent.kind) === agent.kind ? model : undefined;
  const asked = options.model || context.workspace.env.PROMPT_RUN_MODEL || undefined;
  // A prompt's unfamiliar model, such as another tool's `gpt-5`, is meant for its own agent alone.
  const preferred =
    metadata?.model && (familyOfModel(metadata.model) || (metadata.agent ?? name) === name)
      ? suits(metadata.model)
      : undefined;
  const access = options.access ?? metadata?.access;
  const isCapped = access === "none" || options.access === "read";
  return {
    requested,
    agent,
    mayFallBack: false,
    model: (standsIn ? suits(asked) : asked) ?? preferred ?? config.agents.get(name)?.model,
    access,
    allowedTools: isCapped ? [] : metadata?.allowedTools ?? [],
    mode: options.mode ?? metadata?.mode ?? inherited?.mode,
    system: systemChoice(requested),
  };
}

/** The same settings on Claude, if it is installed. `why` tells the user what is wrong with Gemini. */
export async function fallBack(
  settings: Settings,
  why: string,
  context: Context,
): Promise<Settings | undefined> {
  if (!settings.mayFallBack || settings.requested.config.agents.get(STAND_IN)?.command) {
    return undefined;
  }
  const standIn = await settingsFor(STAND_IN, settings.requested, context, true);
  if (standIn.agent.locate() === undefined) return undefined;
  const dropped = settings.model && settings.model !== standIn.model
    ? `, without the model "${settings.model}"`
    : "";
  context.interaction.note(
    `Gemini is ${why}, so Claude answers${dropped}. Choose with --agent or default_agent.`,
  );
  return standIn;
}

/** Chooses the agent, the model, the access, the mode and the system prompt. It starts nothing. */
export async function resolveSettings(
  requested: RequestedSettings,
  context: Context,
): Promise<Settings> {
  const { options, metadata, inherited, config } = requested;
  const { env } = context.workspace;
  const preferred = metadata?.agent && config.agents.has(metadata.agent)
    ? metadata.agent
    : undefined;
  const flagged = options.agent || env.PROMPT_RUN_AGENT;
  if (metadata?.agent && !preferred && !flagged) {
    context.interaction.warn(
      `The prompt's agent "${metadata.agent}" is not in the config, so it is ignored`,
    );
  }
  const chosen = flagged || (preferred ?? inherited?.agent ?? config.chosenAgent);
  const fault = !flagged && chosen === config.chosenAgent && await unknownDefault(config);
  if (fault) throw fault;
  if (chosen !== undefined) {
    return await settingsFor(chosen, requested, context, !flagged && chosen === inherited?.agent);
  }
  const family = familyOfModel(options.model || env.PROMPT_RUN_MODEL || "");
  if (family === STAND_IN) return await settingsFor(STAND_IN, requested, context);
  const settings = {
    ...await settingsFor(config.fallbackAgent, requested, context),
    mayFallBack: true,
  };
  if (settings.agent.locate() !== undefined) return settings;
  return await fallBack(settings, "not installed", context) ?? settings;
}

/** A prompt inside its agent's `system_prompt_wrapper`. */
export function wrap(body: string, { requested, agent }: Settings): string {
  const wrapper = requested.config.agents.get(agent.name)?.wrapper ?? "%s";
  return wrapper.replace(
    wrapper.includes("{prompt_content}") ? "{prompt_content}" : "%s",
    () => body,
  );
}
