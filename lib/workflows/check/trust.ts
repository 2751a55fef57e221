import { providerTrustItems } from "../../gather/mod.ts";
import { assemble, type Prompt } from "../../prompt/mod.ts";
import { accessTrustItem, shellTrustItem } from "../../session/mod.ts";
import { needsTrust } from "../../trust/mod.ts";
import type { Config, TrustItem, Workspace } from "../../workspace/mod.ts";
import { type Program, programsIn, promptsIn } from "../program.ts";
import { stepsOf } from "../workflow.ts";

/**
 * The shell steps that a project's workflow reaches, in other workflows too, since it supplies
 * their values. For the same reason, any change to the file asks again.
 */
function shellItems(program: Program): TrustItem[] {
  const { location } = program.workflow;
  return programsIn(program).flatMap(({ workflow }) =>
    stepsOf(workflow.states).filter(({ action }) => action.kind === "shell").map(({ source }) => ({
      path: location.path,
      summary: workflow.location === location
        ? `runs ${source}`
        : `runs ${source}, through ${workflow.location.name}`,
      content: JSON.stringify([source, location.read().replaceAll("\r\n", "\n")]),
    }))
  );
}

/** The items less those that repeat an earlier one. */
export function distinct(items: readonly (TrustItem | undefined)[]): TrustItem[] {
  const present = items.filter((item) => item !== undefined);
  return [...new Map(present.map((item) => [`${item.path}\0${item.content}`, item])).values()];
}

/** All that a run of the program could need approved. Under `--access`, the user has decided that. */
export async function trustItemsOf(
  program: Program,
  workspace: Workspace,
  config: Config,
  accessIsGiven = false,
): Promise<TrustItem[]> {
  const grants = ({ metadata }: Prompt): boolean =>
    !accessIsGiven || metadata.allowedTools.length > 0;
  const items: (TrustItem | undefined)[] = [];
  for (const each of programsIn(program).filter(({ workflow }) => needsTrust(workflow.location))) {
    const via = each.workflow.location;
    items.push(...shellItems(each));
    items.push(...promptsIn(each).filter(grants).map((prompt) => accessTrustItem(prompt, via)));
  }
  const prompts = promptsIn(program);
  for (const prompt of prompts) {
    const { pieces } = await assemble(prompt, workspace);
    items.push(...pieces.flatMap((piece) => [piece.outside, shellTrustItem(piece)]));
    if (grants(prompt)) items.push(accessTrustItem(prompt));
  }
  const providers = prompts.flatMap(({ metadata }) => metadata.providers);
  if (providers.length > 0) {
    items.push(...await providerTrustItems(workspace, config, undefined, providers));
  }
  return distinct(items);
}
