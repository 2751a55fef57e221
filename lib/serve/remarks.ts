import type { Interaction } from "../workspace/mod.ts";

/** The interaction of a run that a host asked for. It asks nothing, and keeps what it is told. */
export class Remarks implements Interaction {
  /** The notes and warnings so far, for the reply. */
  readonly messages: string[] = [];
  readonly #log: Interaction | undefined;

  /** `log` is told them too. */
  constructor(log?: Interaction) {
    this.#log = log;
  }

  readonly note = (message: string): void => {
    this.messages.push(message);
    this.#log?.note(message);
  };

  readonly warn = (message: string): void => {
    this.messages.push(message);
    this.#log?.warn(message);
  };
}
