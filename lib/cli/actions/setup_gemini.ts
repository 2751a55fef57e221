import { GEMINI_SETUP, setUp } from "../../setup/mod.ts";
import type { Invocation } from "../options.ts";
import { print } from "../output/streams.ts";

/** `--setup gemini`. */
export async function run({ options, context }: Invocation): Promise<number> {
  print(await setUp(GEMINI_SETUP, options, context));
  return 0;
}
