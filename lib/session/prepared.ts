import type { Diff } from "../git/mod.ts";
import type { Prompt, Variable } from "../prompt/mod.ts";
import type { AnswerType } from "../typed/mod.ts";
import type { RunFacts, RunOptions } from "./options.ts";
import type { SessionPlan } from "./plan.ts";
import type { Settings } from "./settings.ts";

/** A prompt that is ready to send. */
export interface PreparedRun {
  /** @internal The prompt's file. */
  prompt: Prompt;
  /** The call as it stands in a conversation: `/name words`. */
  label: string;
  /** What the agent gets: one text, several for a split diff, or none when `skipped`. */
  texts: string[];
  /** The same before the agent's wrapper. */
  bodies: string[];
  /** The blank variable for which there is nothing to do. */
  skipped?: string;
  /** Each variable, and where it came from. */
  variables: ReadonlyMap<string, Variable>;
  /** The choices of the run. */
  options: RunOptions;
  /** @internal The change that the prompt shows, if it shows one. */
  change?: Diff;
  /** @internal What the answer must be, if it is JSON. */
  answerType?: AnswerType;
  /** @internal What is known of the run. */
  facts?: RunFacts;
  /** @internal Who answers, and with what. Absent when only the text was wanted. */
  session?: { settings: Settings; plan: SessionPlan };
}
