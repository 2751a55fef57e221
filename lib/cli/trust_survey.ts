import { createAgent } from "../agents/registry.ts";
import { providerTrustItems } from "../context/survey.ts";
import { describeError, PromptRunError } from "../errors.ts";
import { modeTrustItems } from "../modes/registry.ts";
import { assemble } from "../prompt/assembly.ts";
import { loadPrompt } from "../prompt/prompt_file.ts";
import { isEffect } from "../prompt/template.ts";
import { findAttachment } from "../run/attachments.ts";
import { memoryFiles } from "../run/memory.ts";
import { accessTrustItem, commandTrustItem, shellTrustItem } from "../run/trust_items.ts";
import { systemTrustItems } from "../system/survey.ts";
import { loadConfig } from "../workspace/config.ts";
import type { Context, TrustItem } from "../workspace/context.ts";
import { needsTrust } from "../workspace/layers.ts";
import { listPrompts, type PromptLocation } from "../workspace/lookup.ts";
import type { Workspace } from "../workspace/workspace.ts";

type Found = (TrustItem | undefined)[];

async function itemsOf(location: PromptLocation, workspace: Workspace): Promise<Found> {
  if (location.kind === "workflow") {
    if (location.origin !== "project") return [];
    return await (await import("../workflows/check.ts")).workflowTrustItems(location, workspace);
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
