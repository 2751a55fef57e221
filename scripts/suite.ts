// Finding and running test files, for `deno task test` and `deno task fuzz`.
import { join } from "@std/path";
import { filesBelow } from "../lib/base/mod.ts";
import { ROOT, say } from "./support.ts";

/** How a run of tests went. */
export interface Tally {
  passed: number;
  failed: number;
  skipped: number;
}

/** The files below `tests/` with this ending whose path holds one of `filters`, or all. */
export function testFiles(ending: string, filters: readonly string[]): string[] {
  const all = filesBelow(join(ROOT, "tests")).filter((name) => name.endsWith(ending))
    .map((name) => `tests/${name}`);
  const matching = (filter: string): string[] => {
    const found = all.filter((path) => path.includes(filter.replace(/^\.\//, "")));
    if (found.length === 0) throw new Error(`No test file has "${filter}" in its path`);
    return found;
  };
  return filters.length === 0 ? all : [...new Set(filters.flatMap(matching))];
}

/** Reads Deno's closing line. A run that broke before it, or exited badly, has a failure. */
export function tallyOf(output: string, success: boolean): Tally {
  // deno-lint-ignore no-control-regex
  const plain = output.replace(/\x1b\[[\d;]*m/g, "");
  const line = plain.match(/^(ok|FAILED) \| \d+ passed.*$/gm)?.at(-1) ?? "";
  const counted = (word: string): number => Number(line.match(`(\\d+) ${word}`)?.[1] ?? 0);
  return {
    passed: counted("passed"),
    failed: Math.max(counted("failed"), success && line !== "" ? 0 : 1),
    skipped: counted("ignored"),
  };
}

/** Runs `deno test`, and shows its output as it comes. */
export async function denoTest(
  args: string[],
  env: Record<string, string> = {},
  [deno = Deno.execPath(), ...lead]: readonly string[] = [],
): Promise<Tally> {
  const child = new Deno.Command(deno, {
    args: [...lead, "test", "-A", "--no-prompt", "--parallel", ...args],
    cwd: ROOT,
    env: { ...!Deno.stdout.isTerminal() && { NO_COLOR: "1" }, ...env },
    stdin: "null",
    stdout: "piped",
  }).spawn();
  const [shown, kept] = child.stdout.tee();
  const [output, { success }] = await Promise.all([
    new Response(kept).text(),
    child.status,
    shown.pipeTo(Deno.stdout.writable, { preventClose: true }),
  ]);
  return tallyOf(output, success);
}

/** The closing line of several runs, and whether they make a success. */
export function summarize(tallies: readonly Tally[]): { line: string; success: boolean } {
  const sum = (key: keyof Tally): number => tallies.reduce((total, each) => total + each[key], 0);
  const skipped = sum("skipped") > 0 ? `, ${sum("skipped")} skipped` : "";
  return {
    line: `${sum("passed")} passed, ${sum("failed")} failed${skipped}`,
    success: sum("failed") === 0 && sum("passed") > 0,
  };
}

/** Prints that line, and gives the exit code. */
export function conclude(tallies: readonly Tally[]): number {
  const { line, success } = summarize(tallies);
  say(line);
  return success ? 0 : 1;
}
