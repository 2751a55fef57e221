import { GEMINI_SETUP } from "../../serve/setup/gemini.ts";
import { setUp } from "../../serve/setup/setup.ts";
import type { Invocation } from "../invocation.ts";
import { print } from "../output.ts";

/** `--setup gemini`. */
export async function run({ options, context }: Invocation): Promise<number> {
  print(await setUp(GEMINI_SETUP, options, context));
  return 0;
}
