import { approve, describeTrustItems, wholeProject } from "../../trust/mod.ts";
import type { Context, TrustItem } from "../../workspace/mod.ts";
import type { Invocation } from "../invocation.ts";
import { defused } from "../output/messages.ts";
import { print } from "../output/streams.ts";
import { surveyTrust } from "../trust_survey.ts";

/** Approves what the project holds now, and returns it. */
export async function trustProject(context: Context): Promise<TrustItem[]> {
  const items = await surveyTrust(context);
  await approve(context.workspace, [wholeProject(context.workspace), ...items]);
  return items;
}

/** Approves what the project holds now, and shows it. */
export async function run({ context }: Invocation): Promise<number> {
  const { workspace } = context;
  const items = await trustProject(context);
  const list = items.length > 0
    ? `:\n${describeTrustItems(workspace, items)}`
    : ". Nothing in it needs trust yet.";
  print(defused(`Trusted ${workspace.root} as it is now${list}\n`));
  return 0;
}
