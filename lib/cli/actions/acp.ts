import { serveAcp } from "../../serve/acp/agent.ts";
import { stdioWire } from "../../serve/mod.ts";
import type { Invocation } from "../options.ts";

/** `--acp`. */
export async function run({ runOptions, context }: Invocation): Promise<number> {
  await serveAcp(stdioWire(context.interaction), runOptions, context);
  return 0;
}
