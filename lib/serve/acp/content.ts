import { fromFileUrl } from "@std/path";
import type { ContentBlock } from "@agentclientprotocol/sdk";
import { PromptRunError } from "../../base/mod.ts";

/** An editor's message, as text. */
export interface EditorMessage {
  /** What the user typed, with a path or an address in the place of each mention. */
  typed: string;
  /** The contents of the embedded resources, or nothing. */
  attached: string;
}

/** A file's path where the address has one, since that is what an agent's tools take. */
function placeOf(uri: string): string {
  try {
    return fromFileUrl(uri) + new URL(uri).hash;
  } catch {
    return uri;
  }
}

function mention(uri: string): string {
  const place = placeOf(uri);
  return /[\s"'\\]/.test(place) ? JSON.stringify(place) : place;
}

function unsupported(what: string): PromptRunError {
  return new PromptRunError("usage", `Cannot pass ${what} on to the agent`, {
    hint: "Save it as a file, and name the file.",
  });
}

/** Reads the blocks of `session/prompt`. What is not text is refused, never dropped. */
export function readEditorMessage(blocks: readonly ContentBlock[]): EditorMessage {
  let typed = "";
  const attached: string[] = [];
  const add = (piece: string, gap: string): void => {
    const touching = typed !== "" && !/\s/.test(typed.slice(-1)) && /^\S/.test(piece);
    typed += (touching ? gap : "") + piece;
  };
  for (const [index, block] of blocks.entries()) {
    if (block.type === "text") add(block.text, blocks[index - 1]?.type === "text" ? "\n" : " ");
    else if (block.type === "resource_link") add(mention(block.uri), " ");
    else if (block.type !== "resource") throw unsupported(`the ${block.type}`);
    else if ("text" in block.resource) {
      const { uri, text } = block.resource;
      add(mention(uri), " ");
      attached.push(`<resource name=${JSON.stringify(placeOf(uri))}>\n${text}\n</resource>`);
    } else throw unsupported(`the binary resource ${mention(block.resource.uri)}`);
  }
  if (typed.trim() === "") throw new PromptRunError("usage", "Cannot send an empty message");
  return { typed, attached: attached.join("\n\n") };
}
