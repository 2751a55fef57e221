import { CLAUDE_SETUP } from "../../serve/setup/claude.ts";
import { setUp } from "../../serve/setup/setup.ts";
import type { Invocation } from "../invocation.ts";
import { print } from "../output.ts";

/** `--setup claude`. */
export async function run({ options, context }: Invocation): Promise<number> {
  print(await setUp(CLAUDE_SETUP, options, context));
  return 0;
}
