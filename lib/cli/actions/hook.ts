import { replyToHook } from "../../serve/mod.ts";
import type { Invocation } from "../options.ts";
import { print } from "../output/streams.ts";
import { readInput } from "../stdin.ts";

/** `--hook HOST`. A bare `--hook gemini` never comes this way: `main.ts` has a faster one. */
export async function run({ options, runOptions, context }: Invocation): Promise<number> {
  const input = Deno.stdin.isTerminal() ? "" : await readInput("-", context);
  print(await replyToHook(options.hook ?? "gemini", input, runOptions, context));
  return 0;
}
