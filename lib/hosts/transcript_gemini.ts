import { isRecord } from "../base/mod.ts";
import type { Turn } from "../workspace/mod.ts";
import { joinTurns, readRecords, textsOf, type TranscriptRecord } from "./transcript_file.ts";

/** The messages by id, in order. The file is a log of changes to this. */
type Messages = Map<unknown, TranscriptRecord>;

const ADDED_BY_CLI = /^\s*<(session|hook)_context>/;

function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

function put(messages: Messages, added: unknown): void {
  for (const message of listOf(added).filter(isRecord)) {
    messages.set(message.id ?? message, message);
  }
}

function patch(messages: Messages, change: TranscriptRecord): void {
  for (const { id, content } of [change, ...listOf(change.updates)].filter(isRecord)) {
    const message = messages.get(id);
    if (message && content !== undefined) messages.set(id, { ...message, content });
  }
  for (const id of listOf(change.removeIds)) messages.delete(id);
  for (const id of listOf(change.orderIds)) {
    const message = messages.get(id);
    if (message && messages.delete(id)) messages.set(id, message);
  }
}

function rewind(messages: Messages, id: unknown): void {
  const ids = [...messages.keys()];
  for (const later of ids.slice(Math.max(0, ids.indexOf(id)))) messages.delete(later);
}

function turnOf({ type, content, displayContent }: TranscriptRecord): Turn[] {
  if (type === "gemini") return [{ role: "assistant", text: textsOf(content).join("") }];
  if (type !== "user") return [];
  const typed = textsOf(displayContent ?? content).filter((text) => !ADDED_BY_CLI.test(text));
  return [{ role: "user", text: typed.join("\n") }];
}

/** What was said in a chat that the Gemini CLI stored, less tool calls and rewound turns. */
export function readGeminiTranscript(path: string): Turn[] {
  const messages: Messages = new Map();
  for (const record of readRecords(path)) {
    if ("$rewindTo" in record) rewind(messages, record.$rewindTo);
    else if (isRecord(record.$patch)) patch(messages, record.$patch);
    else if (isRecord(record.$set) && Array.isArray(record.$set.messages)) {
      messages.clear();
      put(messages, record.$set.messages);
    } else put(messages, "type" in record ? [record] : record.messages);
  }
  return joinTurns([...messages.values()].flatMap(turnOf));
}
