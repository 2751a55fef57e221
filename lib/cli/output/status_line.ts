import { withoutEscapes } from "../../base/mod.ts";
import { isRichTerminal, paint, print, printError, terminalWidth } from "./streams.ts";

const FRAMES = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const FRAME_MS = 100;

/** The spinner on stderr, which steps aside for all other output. */
class StatusLine {
  #label = "";
  #startedAt = 0;
  #timer: ReturnType<typeof setInterval> | undefined;
  #isDrawn = false;
  #questions = 0;
  /** A streamed answer stopped in the middle of a line. */
  #isMidLine = false;

  /** Shows a label and the time since the spinner started, on a terminal. */
  show(label: string): void {
    this.#label = withoutEscapes(label).replace(/\s+/g, " ");
    if (this.#timer !== undefined || !isRichTerminal("stderr")) return;
    this.#startedAt = performance.now();
    this.#timer = setInterval(() => this.#draw(), FRAME_MS);
  }

  stop(): void {
    clearInterval(this.#timer);
    this.#timer = undefined;
    this.makeRoom();
  }

  /** Call before writing streamed text to the terminal. */
  beforeText(text: string): void {
    this.#erase();
    if (text !== "") this.#isMidLine = !text.endsWith("\n");
  }

  /** Leaves the cursor at the start of an empty line. */
  makeRoom(): void {
    this.#erase();
    if (!this.#isMidLine) return;
    this.#isMidLine = false;
    try {
      print("\n");
    } catch {
      // The terminal has hung up, and what the caller has to say must still be tried.
    }
  }

  /** Keeps out of the way of a question. */
  async hiddenDuring<T>(ask: () => Promise<T>): Promise<T> {
    this.makeRoom();
    this.#questions++;
    try {
      return await ask();
    } finally {
      this.#questions--;
    }
  }

  #erase(): void {
    if (this.#isDrawn) printError("\r\x1b[K");
    this.#isDrawn = false;
  }

  #draw(): void {
    if (this.#questions > 0 || this.#isMidLine) return;
    const elapsed = performance.now() - this.#startedAt;
    const frame = FRAMES[Math.floor(elapsed / FRAME_MS) % FRAMES.length];
    // Wide characters take two cells, and a line that wraps cannot be erased.
    const room = Math.floor((terminalWidth() - 10) / (/[^ -~]/.test(this.#label) ? 2 : 1));
    printError(
      `\r\x1b[K${
        paint(
          "dim",
          `${frame} ${this.#label.slice(0, room)} ${Math.floor(elapsed / 1000)}s`,
          "stderr",
        )
      }`,
    );
    this.#isDrawn = true;
  }
}

/** There is one terminal, so there is one of these. */
export const statusLine: StatusLine = new StatusLine();
