import { forgetTrust } from "../../trust/mod.ts";
import type { Invocation } from "../options.ts";
import { print } from "../output/streams.ts";

/** Forgets all that was approved for the project. */
export async function run({ context: { workspace } }: Invocation): Promise<number> {
  const wasTrusted = await forgetTrust(workspace);
  print(`${workspace.root} ${wasTrusted ? "is no longer" : "was not"} trusted.\n`);
  return 0;
}
