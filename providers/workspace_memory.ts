import { join } from "@std/path";
import {
  ancestors,
  decodeText,
  isFile,
  isInside,
  messageOf,
  PromptRunError,
  readStart,
  realPath,
} from "../lib/base/mod.ts";
import { withheld } from "../lib/trust/mod.ts";
import { belongsToStranger, type TrustItem, type Workspace } from "../lib/workspace/mod.ts";
import { NothingToRead, type Provider } from "./mod.ts";

const MEMORY_BYTES = 8192;
const NAMES = ["CLAUDE.md", "GEMINI.md"];

function nearestMemoryFile({ sources, root }: Workspace): string | undefined {
  const filesIn = (folder: string): string[] => NAMES.map((name) => join(folder, name));
  return ancestors(sources.cwd, sources.root).flatMap(filesIn).find(isFile) ??
    ancestors(root).slice(1).flatMap(filesIn).find((path) =>
      isFile(path) && !belongsToStranger(path)
    );
}

/** What the nearest memory file needs approved: a link of the project's that leads out of it. */
export function memoryTrustItems(workspace: Workspace): TrustItem[] {
  const path = nearestMemoryFile(workspace);
  if (path === undefined || !isInside(workspace.sources.root, path)) return [];
  const real = realPath(path);
  if (isInside(workspace.sources.root, real)) return [];
  return [{ path, summary: `reads ${real}, outside the project`, content: real }];
}

function startOf(path: string): string {
  let bytes: Uint8Array;
  try {
    // UTF-16 takes up to twice the bytes, and the margin keeps a cut character past the end.
    bytes = readStart(path, 2 * MEMORY_BYTES + 8);
  } catch (error) {
    throw new PromptRunError("context", `Cannot read the memory file: ${messageOf(error)}`, {
      path,
      hint: "Check the file's permissions.",
    });
  }
  const text = decodeText(bytes);
  return text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(MEMORY_BYTES)).read);
}

/** Gives `memory`: the start of the nearest `CLAUDE.md` or `GEMINI.md`. */
export const provider: Provider = async (input, context) => {
  const path = nearestMemoryFile(context.workspace);
  if (path === undefined) {
    throw new NothingToRead(
      "There is no CLAUDE.md or GEMINI.md here or above",
      'Add one, or take "workspace_memory" off the prompt\'s context_providers.',
    );
  }
  const refused = await withheld(context, memoryTrustItems(context.workspace), input.dryRun);
  return { values: refused.length === 0 ? { memory: startOf(path) } : {} };
};
