import { join } from "@std/path";
import { programPath, type Project, shellLine, type StartOptions } from "./project.ts";
import { eventually } from "./wait.ts";

export interface TerminalOptions extends Omit<StartOptions, "stdin"> {
  columns?: number;
  rows?: number;
}

/** A real terminal: one tmux server, with one program in it. */
export class Terminal {
  readonly #folder: string;
  readonly #env: Record<string, string>;

  constructor(project: Project, command: readonly string[], options: TerminalOptions) {
    this.#folder = Deno.makeTempDirSync({ dir: project.base, prefix: "tty" });
    this.#env = project.env;
    const { cwd, env } = project.place(options);
    const variables = Object.entries({ TERM: "xterm-256color", LANG: "C.UTF-8", ...env })
      .map(([name, value]) => `${name}=${value}`);
    const script = join(this.#folder, "start");
    // The shell outlives Ctrl-C and the program, so that the last screen can still be read.
    Deno.writeTextFileSync(
      script,
      `trap : INT\n${shellLine(["/usr/bin/env", "-i", ...variables, ...command])}\n` +
        `echo $? > ${shellLine([join(this.#folder, "status")])}\n` +
        `printf '\\033]2;ended\\007'\nwhile read -r line; do :; done\n`,
    );
    const size = ["-x", String(options.columns ?? 120), "-y", String(options.rows ?? 40)];
    this.#tmux("new-session", "-d", ...size, "-c", cwd, "/bin/sh", script);
  }

  /** Types the text as it is. A newline is the Enter key. */
  type(text: string): void {
    const bytes = new TextEncoder().encode(text.replaceAll("\n", "\r"));
    const codes = Array.from(bytes, (byte) => byte.toString(16));
    while (codes.length > 0) this.#tmux("send-keys", "-H", ...codes.splice(0, 500));
  }

  /** Presses keys by tmux's names: `Enter`, `Up`, `Tab`, `C-c`. */
  press(...keys: string[]): void {
    this.#tmux("send-keys", ...keys);
  }

  /** Pastes the text, in brackets if the program asked for them. */
  paste(text: string): void {
    const path = join(this.#folder, "paste");
    Deno.writeTextFileSync(path, text);
    this.#tmux("load-buffer", path);
    this.#tmux("paste-buffer", "-p");
  }

  resize(columns: number, rows: number): void {
    this.#tmux("resize-window", "-x", String(columns), "-y", String(rows));
  }

  /** The screen and all that scrolled off it, with wrapped lines joined. */
  screen({ escapes = false } = {}): string {
    const flags = escapes ? ["-e"] : [];
    return this.#tmux("capture-pane", "-p", "-J", "-S", "-", ...flags).replace(/ +$/gm, "")
      .trimEnd();
  }

  /** Waits until the screen shows `pattern`, and returns the screen. Lines have no end spaces. */
  async waitFor(pattern: string | RegExp): Promise<string> {
    let screen = "";
    const found = () =>
      typeof pattern === "string" ? screen.includes(pattern.trimEnd()) : pattern.test(screen);
    const describe = () => `${pattern} on this screen:\n${screen}`;
    await eventually(() => {
      const ended = this.#ended();
      screen = this.screen();
      return found() || ended;
    }, describe);
    if (!found()) throw new Error(`The program ended without ${describe()}`);
    return screen;
  }

  /** Waits for the program to end, and returns its exit code. */
  async exitCode(): Promise<number> {
    await eventually(() => this.#ended(), () => `the program to end:\n${this.screen()}`);
    return Number(Deno.readTextFileSync(join(this.#folder, "status")));
  }

  /** Closes the terminal, which sends SIGHUP to a program that still runs. */
  close(): void {
    try {
      this.#tmux("kill-server");
    } catch {
      // It is closed already.
    }
  }

  [Symbol.dispose](): void {
    this.close();
  }

  /** The title changes only once tmux has drawn all that the program wrote. */
  #ended(): boolean {
    return this.#tmux("display-message", "-p", "#{pane_title}").trim() === "ended";
  }

  #tmux(...args: string[]): string {
    const tmux = programPath("tmux");
    if (tmux === undefined) throw new Error("This test needs tmux");
    const { success, stdout, stderr } = new Deno.Command(tmux, {
      args: ["-u", "-f", "/dev/null", "-S", join(this.#folder, "socket"), ...args],
      clearEnv: true,
      env: { ...this.#env, LANG: "C.UTF-8", SHELL: "/bin/sh" },
    }).outputSync();
    if (!success) throw new Error(`tmux ${args[0]} failed: ${new TextDecoder().decode(stderr)}`);
    return new TextDecoder().decode(stdout);
  }
}

/**
 * `await using terminal = await open(project, ["--chat"])` runs the product on a terminal.
 * A string in place of the arguments is a line of shell: `"echo hi | prompt-run ask -"`.
 */
export function open(
  project: Project,
  what: readonly string[] | string,
  options: TerminalOptions = {},
): Promise<Terminal> {
  const command = typeof what === "string"
    ? ["/bin/sh", "-c", what]
    : [...project.command, ...what];
  return Promise.resolve(new Terminal(project, command, options));
}
