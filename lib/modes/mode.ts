import { PromptRunError } from "../base/mod.ts";
import { Fields, readHeader } from "../prompt/mod.ts";
import type { SourceFile } from "../workspace/mod.ts";

/** A persona: text that follows the agent's system prompt. */
export interface Mode {
  /** The file's name without its ending. */
  id: string;
  /** The name to show. */
  name: string;
  /** When to use it. */
  description: string;
  /** The file that defines it. */
  file: SourceFile;
  /** The prompt that holds its text, and the line that names it. Without one, the body does. */
  prompt?: { name: string; line: number };
}

/** Reads a mode file. */
export function readMode(id: string, file: SourceFile): Mode {
  const header = readHeader(file);
  const fields = Fields.of(header, file.path);
  const refuse = (cause: string, hint: string): never => {
    const details = { path: file.path, line: 1, hint };
    throw new PromptRunError("prompt", `Cannot read the mode "${id}": ${cause}`, details);
  };
  const required = (key: string): string =>
    fields.text(key)?.trim().replace(/\s+/g, " ") ||
    refuse(`it has no ${key}`, `Add "${key}: …" to the front matter, between two lines of "---".`);
  const mode = { id, name: required("name"), description: required("description"), file };
  const name = fields.text("prompt")?.trim();
  if (name) return { ...mode, prompt: { name, line: fields.placeOf("prompt").line } };
  if (header.body.trim() !== "") return mode;
  return refuse("it has no text", 'Write the system prompt as its body, or add "prompt: NAME".');
}
