import { createAgent } from "../../agents/mod.ts";
import { describeError, PromptRunError } from "../../base/mod.ts";
import { findAttachment, providerTrustItems } from "../../gather/mod.ts";
import { memoryFiles } from "../../hosts/mod.ts";
import { modeTrustItems } from "../../modes/mod.ts";
import { assemble, isEffect, loadPrompt } from "../../prompt/mod.ts";
import { accessTrustItem, commandTrustItem, shellTrustItem } from "../../session/mod.ts";
import { systemTrustItems } from "../../system/mod.ts";
import { approve, describeTrustItems, needsTrust, wholeProject } from "../../trust/mod.ts";
import {
  type Context,
  listPrompts,
  loadConfig,
  type PromptLocation,
  type TrustItem,
  type Workspace,
} from "../../workspace/mod.ts";
import type { Invocation } from "../options.ts";
import { sanitized } from "../output/messages.ts";
import { print } from "../output/streams.ts";

type Found = (TrustItem | undefined)[];

async function itemsOf(location: PromptLocation, workspace: Workspace): Promise<Found> {
  if (location.kind === "workflow") {
    if (location.origin !== "project") return [];
    return await (await import("../../workflows/mod.ts")).workflowTrustItems(
      location,
      workspace,
    );
  }
  const prompt = await loadPrompt(location);
  const { pieces } = await assemble(prompt, workspace);
  const files = pieces.flatMap((piece) =>
    (piece.template?.segments.filter(isEffect) ?? [])
      .filter(({ type, parts }) =>
        type === "file" && parts.every((part) => typeof part === "string")
      )
      .map(({ parts }) =>
        findAttachment(parts.join("").trim(), piece, !needsTrust(piece.file), workspace)?.outside
      )
  );
  return [
    accessTrustItem(prompt),
    ...pieces.flatMap((piece) => [piece.outside, shellTrustItem(piece)]),
    ...files,
  ];
}

/** All in the project that needs trust. A file that cannot be read gets a warning, and no trust. */
export async function surveyTrust(
  { workspace, interaction }: Pick<Context, "workspace" | "interaction">,
): Promise<TrustItem[]> {
  const config = await loadConfig(workspace);
  const found: Found = [
    ...await providerTrustItems(workspace, config),
    ...await modeTrustItems(workspace),
    ...systemTrustItems(workspace),
  ];
  for (const name of config.agents.keys()) {
    found.push(commandTrustItem(name, config));
    if (!config.agents.get(name)?.command && (name === "claude" || name === "gemini")) {
      found.push(...(await createAgent(name, config, workspace)).projectSettings());
      found.push(...memoryFiles(workspace, name).map(({ outside }) => outside));
    }
  }
  for (const location of listPrompts(workspace)) {
    try {
      found.push(...await itemsOf(location, workspace));
    } catch (error) {
      if (!(error instanceof PromptRunError)) throw error;
      // A built-in prompt may wait for files that this project has no use for.
      if (location.origin === "built-in") continue;
      interaction.warn(`Skipped ${location.name}. ${describeError(error)}`);
    }
  }
  const items = found.filter((item) => item !== undefined);
  return [...new Map(items.map((item) => [`${item.path}\0${item.content}`, item])).values()];
}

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
  print(sanitized(`Trusted ${workspace.root} as it is now${list}\n`));
  return 0;
}
