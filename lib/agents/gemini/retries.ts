import { apiFailure, unwrapApiError } from "../failure.ts";
import type { Mailbox } from "../mailbox.ts";
import { GEMINI } from "./program.ts";

const MOST_ATTEMPTS = 3;
const LONGEST_LINE = 64_000;
const BACKOFF = /^Attempt (\d+) failed(?: with status (\d+))?.*?Retrying with backoff\.\.\.(.*)/;
const QUOTA = /^Attempt (\d+) failed: ([^]*)Retrying after \d+ms/;

/**
 * Bounds Gemini's retries, which take minutes and which only the user's settings could shorten.
 * It announces each one on stderr, and nowhere else.
 */
export class RetryWatch {
  /** The turn under way. */
  mailbox: Mailbox | undefined;
  #partLine = "";
  /** A quota's message has several lines. */
  #notice = "";

  read(text: string): void {
    const lines = (this.#partLine + text).split("\n");
    this.#partLine = (lines.pop() ?? "").slice(0, LONGEST_LINE);
    for (const line of lines) {
      if (line.startsWith("Attempt ")) this.#notice = line;
      else if (this.#notice !== "" && this.#notice.length < LONGEST_LINE) {
        this.#notice += `\n${line}`;
      } else continue;
      const [, attempt, status, cause = ""] = BACKOFF.exec(this.#notice) ?? [];
      const [, quotaAttempt, quota = ""] = QUOTA.exec(this.#notice) ?? [];
      if (attempt) this.#failed(Number(attempt), cause, status ? Number(status) : undefined);
      else if (quotaAttempt) this.#failed(Number(quotaAttempt), quota, 429);
    }
  }

  #failed(attempt: number, cause: string, status: number | undefined): void {
    this.#notice = "";
    if (attempt >= MOST_ATTEMPTS) return this.mailbox?.fail(apiFailure(GEMINI, cause, { status }));
    const [words] = unwrapApiError(cause).words.split("\n");
    const message = `${words}; retry ${attempt} of ${MOST_ATTEMPTS - 1}`;
    this.mailbox?.post({ type: "retry", message, reset: false });
  }
}
