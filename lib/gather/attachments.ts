import { join, resolve } from "@std/path";
import {
  decodeText,
  entriesOf,
  formatBytes,
  isDirectory,
  isInside,
  labelled,
  LIMITS,
  messageOf,
  paragraphs,
  PromptRunError,
  readStart,
  statOf,
} from "../base/mod.ts";
import type { Effect, Piece } from "../prompt/mod.ts";
import { reminder, type RunContext } from "../session/mod.ts";
import { outsideItem } from "../trust/mod.ts";
import type { TrustItem, Workspace } from "../workspace/mod.ts";
import { withoutSecrets } from "./redact.ts";

/** A file or a folder that an `@path` names. */
export interface Attachment {
  /** The path as it stands in the text. */
  name: string;
  path: string;
  /** What must be approved before it is sent. */
  outside?: TrustItem;
}

/** The word with ever more of its closing punctuation taken off: `a.ts),` is also `a.ts`. */
function spellings(word: string): string[] {
  const shorter = word.replace(/[.,;:!?)\]}"'`*>。、]$/, "");
  return shorter === word || shorter === "" || word.length > 4096
    ? [word]
    : [word, ...spellings(shorter)];
}

/** Whether the author wrote the whole path, or only the punctuation around a value. */
export function hasWrittenPath({ parts }: Effect): boolean {
  return parts.some((part) => typeof part === "string" && /[\w/\\~]|\.\./.test(part));
}

/**
 * The existing file that `text`, an `@path` with its values filled in, names. `chosenByUser` says
 * that the user typed all of it, or that their own prompt did.
 */
export function findAttachment(
  text: string,
  { file }: Piece,
  chosenByUser: boolean,
  workspace: Workspace,
): Attachment | undefined {
  const { cwd, root, home, sources } = workspace;
  const beside = file.path.endsWith("SKILL.md") ? [join(file.path, "..")] : [];
  const bases = [...new Set([sources.cwd, sources.root, cwd, root, ...beside])];
  // `a.ts#L4-9` and `a.ts:4` point into a file, and Japanese or Chinese follows with no space.
  const stems = [text, text.split(/\s/)[0] ?? "", text.split(/\s|#|:\d|[\u3000-\u9fff]/)[0] ?? ""];
  for (const name of new Set(stems.flatMap(spellings))) {
    // `@/lib` and `@...` are import aliases and ellipses more often than paths.
    if (/^[./\\~]*$/.test(name) && name !== "./") continue;
    const paths = name.startsWith("~/") && home
      ? [join(home, name.slice(2))]
      : bases.map((base) => resolve(base, name));
    const path = paths.find((candidate) => {
      const info = statOf(candidate);
      return info?.isFile || info?.isDirectory;
    });
    if (path === undefined) continue;
    // A link in the checkout can lead anywhere, whoever typed its name.
    const isTheirOwn = chosenByUser && !isInside(root, path) && !isInside(sources.root, path);
    return { name, path, outside: isTheirOwn ? undefined : outsideItem(workspace, path) };
  }
}

/** An attachment as a block for the model. A gate takes a file whole or not at all. */
export async function attachmentText(
  { name, path }: Attachment,
  gate: boolean,
  context: RunContext,
): Promise<string> {
  if (isDirectory(path)) {
    const names = entriesOf(path).map((entry) => entry.name + (entry.isDirectory ? "/" : ""));
    return labelled("folder", names.join("\n"), name);
  }
  const lacks = (cause: string): string => {
    const message = `Cannot attach all of "${name}": ${cause}`;
    if (gate) {
      throw new PromptRunError("context", message, {
        hint: "A gate needs all its context. Attach another file.",
      });
    }
    context.interaction.warn(message);
    return "";
  };
  let bytes: Uint8Array;
  try {
    bytes = readStart(path, LIMITS.attachedFileBytes + 1);
  } catch (error) {
    return lacks(messageOf(error));
  }
  const limit = formatBytes(LIMITS.attachedFileBytes);
  const isCut = bytes.length > LIMITS.attachedFileBytes;
  const text = decodeText(bytes);
  if (text.includes("\0")) return lacks("it is not text");
  if (isCut) lacks(`it is larger than ${limit}`);
  const kept = isCut ? text.slice(0, text.lastIndexOf("\n") + 1 || -1) : text;
  return paragraphs(
    labelled("file", withoutSecrets(kept, name, context), name),
    (isCut || text === "") &&
      await reminder(
        isCut ? "file_truncated" : "file_empty",
        { filename: name, limit },
        context.workspace,
      ),
  );
}
