import { PromptRunError } from "../base/mod.ts";
import type { Workspace } from "../workspace/mod.ts";
import { Catalogue } from "./catalogue.ts";
import { descriptionOf, type Entry } from "./entry.ts";
import { PART_IDS } from "./parts.ts";
import { defaultsOf } from "./reminders.ts";
import { claudeAgents, strongest } from "./subagents.ts";

/** One entry of the catalogue. */
export interface CatalogueItem {
  /** The name that selects it. */
  name: string;
  /** What it is for. A reminder's ends with its variables. */
  description: string;
  /** The file in force. */
  path: string;
}

/** A broken file is listed with its fault, so that it does not hide the others. */
function itemOf(name: string, entries: () => Entry[], more = (): string => ""): CatalogueItem[] {
  try {
    return entries().slice(0, 1)
      .map((entry) => ({
        name,
        description: descriptionOf(entry) + more(),
        path: entry.file.path,
      }));
  } catch (error) {
    if (!(error instanceof PromptRunError)) throw error;
    return [{ name, description: error.message, path: error.details.path ?? "" }];
  }
}

/** The subagents or the reminders by name, or the parts in their order. */
// deno-lint-ignore require-await
export async function listCatalogue(
  kind: "subagent" | "reminder" | "part",
  workspace?: Workspace,
  catalog?: string,
): Promise<CatalogueItem[]> {
  const catalogue = new Catalogue({ catalog }, workspace);
  if (kind === "part") {
    return PART_IDS.flatMap((id) => itemOf(id, () => catalogue.entries("system", id)));
  }
  if (kind === "reminder") {
    return catalogue.names("reminders").flatMap((id) =>
      itemOf(id, () => catalogue.entries("reminders", id), () => {
        const names = Object.keys(defaultsOf(catalogue, id)).join(", ").toLowerCase();
        return names && ` (${names})`;
      })
    );
  }
  const agents = claudeAgents(workspace);
  return [...new Set([...catalogue.names("agents"), ...agents.keys()])].sort()
    .flatMap((name) => itemOf(name, () => strongest(catalogue, "agents", name, agents.get(name))));
}
