// What the scripts behind `deno task` share.
import { fromFileUrl, join, resolve } from "@std/path";
import { parseArgs } from "@std/cli/parse-args";
import { describeError, isFile, PromptRunError, remove } from "../lib/base/mod.ts";
import { which } from "../lib/process/mod.ts";

/** The top of this repository. */
export const ROOT: string = resolve(fromFileUrl(new URL("..", import.meta.url)));

/** Writes a line to stdout. */
export function say(line = ""): void {
  const bytes = new TextEncoder().encode(`${line}\n`);
  for (let written = 0; written < bytes.length;) {
    written += Deno.stdout.writeSync(bytes.subarray(written));
  }
}

/** A script's body, which gives the exit code. An error is printed with no stack trace. */
export async function main(body: () => Promise<number | void>): Promise<never> {
  try {
    Deno.exit(await body() ?? 0);
  } catch (error) {
    const text = error instanceof Error && !(error instanceof PromptRunError)
      ? error.message
      : describeError(error);
    Deno.stderr.writeSync(new TextEncoder().encode(`error: ${text}\n`));
    Deno.exit(1);
  }
}

/** A path that the user typed. `deno task` moves to the repository before it starts a script. */
export function callersPath(path: string): string {
  return resolve(Deno.env.get("INIT_CWD") ?? ".", path);
}

/** Where this machine has a program. */
export function locate(name: string): string | undefined {
  return which(name, Deno.env.toObject(), ROOT);
}

/** Runs a program quietly, and returns its stdout. A failure throws with all that it printed. */
export async function quietly(
  [program = "", ...args]: readonly string[],
  options: Pick<Deno.CommandOptions, "cwd" | "env"> = {},
): Promise<string> {
  const env = { NO_COLOR: "1", ...options.env };
  const output = await new Deno.Command(program, { args, cwd: options.cwd ?? ROOT, env }).output();
  const [stdout = "", stderr] = [output.stdout, output.stderr]
    .map((bytes) => new TextDecoder().decode(bytes));
  if (output.success) return stdout;
  throw new Error(`${program} ${args[0]} failed:\n${`${stdout}${stderr}`.trim()}`);
}

/** Calls `use` with a folder that is removed afterwards. */
export async function withTempFolder<T>(use: (folder: string) => Promise<T>): Promise<T> {
  const folder = await Deno.makeTempDir({ prefix: "prompt-run-" });
  try {
    return await use(folder);
  } finally {
    remove(folder);
  }
}

/** The folder of a development tool, which `install` fills once for all checkouts. */
export async function cachedTool(
  name: string,
  install: (folder: string) => Promise<unknown>,
): Promise<string> {
  const cache = Deno.env.get("XDG_CACHE_HOME") || join(Deno.env.get("HOME") || ROOT, ".cache");
  const tools = join(cache, "prompt-run-tools");
  const folder = join(tools, name);
  const done = join(folder, ".installed");
  if (isFile(done)) return folder;
  await Deno.mkdir(tools, { recursive: true });
  using lock = await Deno.open(`${folder}.lock`, { create: true, write: true });
  await lock.lock(true);
  if (isFile(done)) return folder;
  say(`Installing ${name} in ${tools}`);
  remove(folder);
  await install(folder);
  await Deno.writeTextFile(done, "");
  return folder;
}

/** A program from the conda-forge package of its name, or `undefined` without micromamba. */
export async function fromCondaForge(name: string, version?: string): Promise<string | undefined> {
  const micromamba = locate("micromamba");
  if (micromamba === undefined) return undefined;
  const wanted = `${name === "pwsh" ? "powershell" : name}${
    version === undefined ? "" : `=${version}`
  }`;
  const folder = await cachedTool(
    wanted.replace("=", "-"),
    (prefix) => quietly([micromamba, "create", "-qy", "-p", prefix, "-c", "conda-forge", wanted]),
  );
  // PowerShell's script in `bin` does not work through a link.
  return join(folder, name === "pwsh" ? "powershell" : "bin", name);
}

/** The script's arguments. An option that it does not know is an error. */
export function scriptArguments<Switch extends string = never, Text extends string = never>(
  known: { boolean?: Switch[]; string?: Text[] },
): Record<Switch, boolean> & Partial<Record<Text, string>> & { _: string[] } {
  const unknown = (word: string): void => {
    if (word.startsWith("-")) throw new Error(`Cannot find option "${word}"`);
  };
  return parseArgs(Deno.args, { ...known, string: [...known.string ?? [], "_"], unknown });
}
