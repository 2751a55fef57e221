import type { Access } from "../agents/mod.ts";
import type { SystemChoice } from "../system/mod.ts";
import type { SourceFile, Turn } from "../workspace/mod.ts";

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

/** What a front end asks for. */
export interface Request {
  /** A prompt's name or, unless the caller is a model, a path. */
  name: string;
  /** What followed the name, less our options: `name=value`, `--name value` and plain words. */
  words?: readonly string[];
  /** The same as one typed line, from a chat. It is split as a shell would, and expands nothing. */
  line?: string;
  /** Values by name, which are never read as options. `ARGUMENTS` stands for `line`. */
  variables?: Readonly<Record<string, string>>;
  /** The text of `previous_chat`. */
  stdin?: string;
  /** Reads a pipe, for a prompt with `stdin: true`. */
  readStdin?: () => Promise<string | undefined>;
  /** The conversation under way, oldest first. */
  conversation?: readonly Turn[];
  /** A model may name no path, and no prompt with `disable-model-invocation`. */
  caller?: "user" | "model";
  /** It is a workflow's step, which may run a prompt that neither of those may. */
  step?: boolean;
  /** The project's workflow that makes this request, which must be trusted for wide access. */
  via?: SourceFile;
  /** Only the text is wanted: the host's own agent will answer, so none of ours is set up. */
  renderOnly?: boolean;
  /** The agent and the mode of the conversation under way, for a prompt that names none. */
  inherited?: { agent?: string; mode?: string };
  /** The front end's own options, so that a typo of one gets a warning. */
  optionNames?: readonly string[];
  /** The choices of the run. */
  options?: RunOptions;
}
