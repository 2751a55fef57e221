import type { Device } from "../../lib/cli/terminal/device.ts";
import { eventually } from "../support/wait.ts";

/** A terminal that a test types into. */
export class FakeDevice implements Device {
  output = "";
  raw = false;
  readonly signals: string[] = [];
  readonly #input: (string | undefined)[] = [];
  #arrival = Promise.withResolvers<void>();

  /** `undefined` hangs up. */
  type(chunk: string | undefined) {
    this.#input.push(chunk);
    this.#arrival.resolve();
    this.#arrival = Promise.withResolvers();
  }

  /** Waits until `text` has been written `times` times. */
  async shows(text: string, times = 1) {
    await eventually(() => this.output.split(text).length > times, () => `${text}: ${this.output}`);
  }

  async read() {
    while (this.#input.length === 0) await this.#arrival.promise;
    return this.#input.shift();
  }

  write = (text: string) => void (this.output += text);
  setRaw = (raw: boolean) => void (this.raw = raw);
  size = () => ({ columns: 80, rows: 24 });
  signalJob = (signal: string) => void this.signals.push(`${signal}${this.raw ? "" : " restored"}`);
  onResize = () => () => {};
}
