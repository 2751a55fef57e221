import type { SessionOptions } from "../agents/mod.ts";
import { paragraphs } from "../base/mod.ts";
import type { SystemChoice } from "../system/mod.ts";
import { type Context, runtimeText } from "../workspace/mod.ts";
import { checkoutOptions } from "./checkout.ts";
import type { Settings } from "./settings.ts";

/** What an agent is opened with. */
export interface SessionPlan {
  /** For the agent. */
  options: SessionOptions;
  /** The system prompt of an agent that has none, to lead the first message. */
  lead?: string;
}

/**
 * Decides the system prompt. Its base is the raw text, else the subagent, else the preset, else the
 * default for the access level. The mode follows, and then appended text.
 */
async function decideSystemPrompt(
  settings: Settings,
  mode: { prompt?: string; nativeAgent?: string },
  context: Context,
): Promise<{ base?: string; rest?: string }> {
  const { agent, access, model, wishes, system: { text, append, ...assembly } } = settings;
  const assemble = async (choice: SystemChoice): Promise<{ base: string }> => {
    const { baseSystemPrompt } = await import("../system/mod.ts");
    const target = { agent: agent.kind, access, model };
    const extras = { dryRun: wishes.options.dryRun, mode: mode.prompt, append };
    return { base: await baseSystemPrompt(choice, target, context, extras) };
  };
  const rest = paragraphs(mode.prompt, append) || undefined;
  if (text !== undefined) return { base: text, rest };
  if (Object.values(assembly).some((value) => value !== undefined)) {
    return await assemble({ ...assembly, preset: "default" });
  }
  if (agent.systemPrompt === "none" || mode.nativeAgent) return { rest };
  if (access === "none") return { base: runtimeText("answer-only"), rest };
  // To append is then to replace, so there has to be a base of ours.
  const needsBase = rest !== undefined && agent.systemPrompt === "replace";
  return needsBase ? await assemble({ preset: "default" }) : { rest };
}

/** Turns settings into what the agent is opened with. It calls no model. */
export async function planSession(settings: Settings, context: Context): Promise<SessionPlan> {
  const { agent, model, access, allowedTools, wishes } = settings;
  const basics = { model, access, allowedTools, maxTurns: wishes.options.maxTurns };
  const options: SessionOptions = { ...basics, ...await checkoutOptions(agent, basics, context) };
  const mode = settings.mode === undefined
    ? {}
    : await (await import("./modes.ts")).resolveMode(settings.mode, settings, options, context);
  const { base, rest } = await decideSystemPrompt(settings, mode, context);
  const whole = paragraphs(base, rest) || undefined;
  if (agent.systemPrompt === "none") return { options, lead: whole };
  if (agent.systemPrompt === "replace") return { options: { ...options, systemPrompt: whole } };
  return {
    options: {
      ...options,
      nativeAgent: mode.nativeAgent,
      systemPrompt: base,
      appendSystemPrompt: rest,
    },
  };
}

/** All that we put into the system prompt, for `--dry-run` and the budget. */
export function systemTextOf({ options }: SessionPlan): string {
  return paragraphs(options.systemPrompt, options.appendSystemPrompt, options.memory);
}
