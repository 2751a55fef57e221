import type { Access, AgentKind } from "../agents/agent.ts";
import type { Context } from "../workspace/context.ts";
import type { SystemChoice } from "./choice.ts";

/** The agent that a system prompt is for. */
export interface SystemTarget {
  agent: AgentKind;
  access?: Access;
  model?: string;
}

/** The base of a run's system prompt: the subagent if one is named, else the preset. */
export function baseSystemPrompt(
  _choice: SystemChoice,
  _target: SystemTarget,
  _context: Context,
): Promise<string> {
  throw new Error("Not built yet");
}
