import { settlesWithin } from "../../lib/base/mod.ts";
import { eventually } from "./wait.ts";

/** How a program ended. A signal gives the code 128 plus its number. */
export interface Outcome {
  code: number;
  stdout: string;
  stderr: string;
}

/** A program under test, with its stdin open and its output collected as it comes. */
export class Running {
  stdout = "";
  stderr = "";
  /** Settles when the program has exited and its output is read. */
  readonly done: Promise<Outcome>;
  readonly pid: number;
  readonly #child: Deno.ChildProcess;
  readonly #stdin: WritableStreamDefaultWriter<Uint8Array>;
  readonly #readers: Record<"stdout" | "stderr", ReadableStreamDefaultReader<Uint8Array>>;
  #finished = false;

  constructor(child: Deno.ChildProcess) {
    this.#child = child;
    this.pid = child.pid;
    this.#stdin = child.stdin.getWriter();
    this.#readers = { stdout: child.stdout.getReader(), stderr: child.stderr.getReader() };
    this.done = this.#finish(Promise.all([this.#collect("stdout"), this.#collect("stderr")]));
  }

  /** Writes to stdin. A program that stopped reading is no error. */
  async write(input: string | Uint8Array): Promise<void> {
    const bytes = typeof input === "string" ? new TextEncoder().encode(input) : input;
    if (bytes.length > 0) await this.#stdin.write(bytes).catch(() => {});
  }

  async closeStdin(): Promise<void> {
    await this.#stdin.close().catch(() => {});
  }

  /** Stops reading stdout, as `| head` does. */
  async closeStdout(): Promise<void> {
    await this.#readers.stdout.cancel();
  }

  kill(signal: Deno.Signal = "SIGTERM"): void {
    try {
      this.#child.kill(signal);
    } catch {
      // It has ended.
    }
  }

  /** Waits until the stream holds `pattern`, and fails at once if the program ends without it. */
  async waitFor(pattern: string | RegExp, stream: "stdout" | "stderr" = "stdout"): Promise<string> {
    const found = () =>
      typeof pattern === "string" ? this[stream].includes(pattern) : pattern.test(this[stream]);
    const describe = () =>
      `${pattern} on ${stream}\nstdout:\n${this.stdout}\nstderr:\n${this.stderr}`;
    await eventually(() => found() || this.#finished, describe);
    if (!found()) throw new Error(`The program ended without ${describe()}`);
    return this[stream];
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.kill("SIGTERM");
    if (!await settlesWithin(this.done, 10_000)) this.kill("SIGKILL");
    await this.done;
  }

  async #collect(stream: "stdout" | "stderr"): Promise<void> {
    const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
    while (true) {
      const { value } = await this.#readers[stream].read();
      this[stream] += decoder.decode(value, { stream: value !== undefined });
      if (value === undefined) return;
    }
  }

  async #finish(collected: Promise<unknown>): Promise<Outcome> {
    const { code } = await this.#child.status;
    // A process left behind can hold the pipes open for ever.
    if (!await settlesWithin(collected, 10_000)) {
      await Promise.all(Object.values(this.#readers).map((reader) => reader.cancel()));
    }
    await this.closeStdin();
    this.#finished = true;
    return { code, stdout: this.stdout, stderr: this.stderr };
  }
}
