import { describeError } from "../base/mod.ts";
import { redact } from "../secrets/mod.ts";
import { ChatFile, type RunOptions } from "../session/mod.ts";
import type { Context, Turn } from "../workspace/mod.ts";

/** All that was said in a chat, answered or not, and its copy in the history store. */
export class ChatLog {
  readonly #turns: Turn[];
  /** The first turns as they are stored, so that none is redacted twice. */
  readonly #stored: Turn[] = [];
  readonly #options: RunOptions;
  #file: ChatFile | undefined;
  #isFailing = false;

  constructor(earlier: readonly Turn[], options: RunOptions) {
    this.#turns = [...earlier];
    this.#options = options;
  }

  /** Oldest first. */
  get turns(): readonly Turn[] {
    return this.#turns;
  }

  /** Adds a turn and stores the chat. A store that fails costs one warning, and never the chat. */
  async add(turn: Turn, { workspace, interaction }: Context): Promise<void> {
    this.#turns.push(turn);
    if (this.#options.history === false) return;
    for (const { role, text } of this.#turns.slice(this.#stored.length)) {
      this.#stored.push({ role, text: this.#options.redact === false ? text : redact(text).text });
    }
    try {
      await (this.#file ??= new ChatFile(workspace)).write(this.#stored);
      this.#isFailing = false;
    } catch (error) {
      if (!this.#isFailing) interaction.warn(`This chat is not stored. ${describeError(error)}`);
      this.#isFailing = true;
    }
  }
}
