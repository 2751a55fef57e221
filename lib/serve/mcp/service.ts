import type { RunOptions } from "../../session/mod.ts";
import { type Context, Remarks } from "../../workspace/mod.ts";
import { Tasks } from "../tasks.ts";

/** The context of one call. */
export type CallContext = Context & { interaction: Remarks };

/** What the tools and the prompts of one server share. */
export class Service {
  /** The options beside `--mcp`, which apply to every run. */
  readonly options: RunOptions;
  readonly #server: Context;
  readonly #tasks = new Tasks();

  constructor(options: RunOptions, server: Context) {
    this.options = options;
    this.#server = server;
  }

  /** Does the work of one request, which can ask nobody anything, even on a terminal. */
  call<T>(cancelled: AbortSignal, work: (context: CallContext) => Promise<T>): Promise<T> {
    const { workspace, interaction: log } = this.#server;
    const interaction = new Remarks(log);
    return this.#tasks.run((signal) => work({ workspace, interaction, signal }), cancelled);
  }

  /** Stops every call, and waits until its processes are gone. */
  end(): Promise<void> {
    return this.#tasks.end();
  }
}
