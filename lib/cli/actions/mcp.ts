import { serveMcp } from "../../serve/mcp/server.ts";
import { stdioWire } from "../../serve/mod.ts";
import type { Invocation } from "../options.ts";

/** `--mcp`. */
export async function run({ runOptions, context }: Invocation): Promise<number> {
  await serveMcp(stdioWire(context.interaction), runOptions, context);
  return 0;
}
