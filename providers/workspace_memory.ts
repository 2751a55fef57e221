import {
  decodeText,
  messageOf,
  NothingToRead,
  PromptRunError,
  readStart,
} from "../lib/base/mod.ts";
import { nearestMemory } from "../lib/hosts/mod.ts";
import { memoryLinkItem, withheld } from "../lib/trust/mod.ts";
import type { Provider } from "./mod.ts";

const MEMORY_BYTES = 8192;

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
export const provider: Provider = async (_input, context) => {
  const file = nearestMemory(context.workspace);
  if (file === undefined) {
    throw new NothingToRead(
      "There is no CLAUDE.md or GEMINI.md here or above",
      'Add one, or take "workspace_memory" off the prompt\'s context_providers.',
    );
  }
  const refused = await withheld(context, [memoryLinkItem(context.workspace, file)]);
  return { values: refused.length === 0 ? { memory: startOf(file.path) } : {} };
};
