import { parseDuration, PromptRunError } from "../lib/base/mod.ts";
import type { Config, Context, Turn } from "../lib/workspace/mod.ts";

/** What a provider knows of the run. */
export interface ProviderInput {
  /** The values given, by names with `_` for `-`. */
  args: Readonly<Record<string, string>>;
  /** The arguments that the prompt declares, each with its default. */
  declared: Readonly<Record<string, string | undefined>>;
  /** The prompt gives a verdict, so context that cannot be gathered is an error. */
  gate: boolean;
  /** Nothing may be asked, and what is not trusted is left out with a warning. */
  dryRun: boolean;
  /** Secrets in the values are to be replaced. */
  redact: boolean;
  /** The workspace's config. */
  config: Config;
  /** The text that `--stdin` named. */
  stdin?: string;
  /** The conversation under way, oldest first. */
  conversation?: readonly Turn[];
  /** How many turns `session_history` gives. */
  historyTurns: number;
  /** Whether a stored chat may be read. */
  history: boolean;
}

/** What a provider found. */
export interface Provided {
  /** The variables by name. */
  values: Readonly<Record<string, unknown>>;
  /** The given names that it used, which the prompt then need not use itself. */
  consumed?: readonly string[];
}

/** A source of context. Each built-in one is the `provider` export of its file. */
export type Provider = (input: ProviderInput, context: Context) => Provided | Promise<Provided>;

/** Thrown by a provider that has no source here: an error in a gate, else a blank with a note. */
export class NothingToRead extends PromptRunError {
  /** `hint` is the remedy, which a gate shows. */
  constructor(message: string, hint?: string) {
    super("context", message, { hint });
  }
}

/** How many turns `session_history` gives unless the run says otherwise. */
export const HISTORY_TURNS = 25;

const DEFAULT_TIME_LIMIT_MS = 10_000;

/** How long a provider may run: the strongest layer's `providers.<name>.timeout`. */
export function timeLimitOf(name: string, { layers }: Config): number {
  const written = layers.map(({ config }) => config.providers?.[name]?.timeout).find(Boolean);
  return parseDuration(String(written)) ?? DEFAULT_TIME_LIMIT_MS;
}
