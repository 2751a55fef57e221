// What the transcripts of both CLIs have in common.
import { decodeText, isRecord, messageOf, MIB, PromptRunError, readStart } from "../base/mod.ts";
import type { Turn } from "../workspace/mod.ts";

/** Tool output makes transcripts huge, and only their last turns are wanted. */
const TAIL_BYTES = 32 * MIB;

/** One line of a transcript. */
export type TranscriptRecord = Record<string, unknown>;

function readTail(path: string): Uint8Array {
  const { size, isFile } = Deno.statSync(path);
  if (!isFile) throw new Error("it is not a regular file");
  return readStart(path, Math.min(size, TAIL_BYTES), Math.max(0, size - TAIL_BYTES));
}

function parseRecord(text: string): TranscriptRecord[] {
  try {
    const value: unknown = JSON.parse(text);
    return isRecord(value) ? [value] : [];
  } catch {
    return [];
  }
}

/** The records of a file of JSON lines, or of one JSON object. A line still half written is skipped. */
export function readRecords(path: string): TranscriptRecord[] {
  let text: string;
  try {
    text = decodeText(readTail(path));
  } catch (error) {
    throw new PromptRunError("context", `Cannot read the transcript: ${messageOf(error)}`, {
      path,
      hint: "Check the file's permissions, or give the conversation as transcript=TEXT.",
    });
  }
  const whole = parseRecord(text);
  return whole.length > 0 ? whole : text.split(/[\r\n]+/).flatMap(parseRecord);
}

/** The texts of a message, which is a string, one part or a list of parts. Thoughts are left out. */
export function textsOf(content: unknown): string[] {
  return [content].flat().flatMap((part) => {
    if (typeof part === "string") return [part];
    return isRecord(part) && typeof part.text === "string" && !part.thought ? [part.text] : [];
  });
}

/** Drops blank messages, and makes one turn of an answer that tool calls broke up. */
export function joinTurns(messages: readonly Turn[]): Turn[] {
  const turns: Turn[] = [];
  for (const { role, text } of messages) {
    if (text.trim() === "") continue;
    const last = turns.at(-1);
    if (role === "assistant" && last?.role === role) last.text += `\n\n${text}`;
    else turns.push({ role, text });
  }
  return turns;
}
