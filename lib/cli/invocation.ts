import type { RunOptions } from "../session/mod.ts";
import type { Context } from "../workspace/mod.ts";
import type { GivenOptions } from "./options.ts";

/** One call of the program, as an action sees it. An action returns the exit code, or throws. */
export interface Invocation {
  options: GivenOptions;
  /** The same options, checked and in the pipeline's terms. */
  runOptions: RunOptions;
  /** All that is not one of our options. For a run, the first is the prompt's name. */
  words: string[];
  format: "text" | "json" | "stream-json" | "github";
  /** Its signal aborts with an `InterruptedError` on SIGINT, SIGTERM, SIGHUP or a closed stdout. */
  context: Context;
}
