import { CLAUDE_SETUP, setUp } from "../../setup/mod.ts";
import type { Invocation } from "../options.ts";
import { print } from "../output/streams.ts";

/** `--setup claude`. */
export async function run({ options, context }: Invocation): Promise<number> {
  print(await setUp(CLAUDE_SETUP, options, context));
  return 0;
}
