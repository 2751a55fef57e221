import type { SystemChoice } from "../system/mod.ts";
import type { Access } from "../trust/mod.ts";

/** The choices of one run. Each is the command-line option of the same name. */
export interface RunOptions {
  /** `gemini`, `claude` or an agent from the config. */
  agent?: string;
  /** Passed to the agent as it is. */
  model?: string;
  /** Overrides the prompt's own. */
  access?: Access;
  /** The id of a mode. */
  mode?: string;
  /** The most model calls for one message. */
  maxTurns?: number;
  /** The time that an answer may take. Ten minutes unless set. */
  timeoutMs?: number;
  /** Pass the agent's stderr on as notes. */
  verbose?: boolean;
  /** Refuse a prompt that has no verdict patterns. */
  gate?: boolean;
  /** Never ask, and leave what is not trusted as written. */
  dryRun?: boolean;
  /** False skips remembered passes. */
  cache?: boolean;
  /** False sends secrets as they are. */
  redact?: boolean;
  /** The most tokens in one prompt. */
  tokenBudget?: number;
  /** The most runs that a gate's diff is split into. */
  maxParts?: number;
  /** The most states that a workflow may enter. */
  maxSteps?: number;
  /** Let an outage pass, with a warning. */
  failOpen?: boolean;
  /** How many turns `session_history` gives. */
  historyTurns?: number;
  /** False neither stores chats nor reads a stored one. */
  history?: boolean;
  /** How the system prompt is made. */
  system?: SystemChoice;
}

/** The most tokens in one prompt, unless the run says otherwise. */
export const TOKEN_BUDGET = 100_000;
