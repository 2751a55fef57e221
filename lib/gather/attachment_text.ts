import {
  decodeText,
  entriesOf,
  formatBytes,
  isDirectory,
  labelled,
  LIMITS,
  messageOf,
  paragraphs,
  PromptRunError,
  readStart,
} from "../base/mod.ts";
import { reminder, type RunOptions } from "../session/mod.ts";
import type { Context } from "../workspace/mod.ts";
import type { Attachment } from "./attachments.ts";
import { withoutSecrets } from "./secrets.ts";

/** An attachment as a block for the model. A gate takes a file whole or not at all. */
export async function attachmentText(
  { name, path }: Attachment,
  gate: boolean,
  options: RunOptions,
  context: Context,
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
    labelled("file", await withoutSecrets(kept, name, options, context), name),
    (isCut || text === "") &&
      await reminder(
        isCut ? "file_truncated" : "file_empty",
        { filename: name, limit },
        context.workspace,
      ),
  );
}
