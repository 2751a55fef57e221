// What outlives a run is one JSON file for each record, so that no two writers ever meet.
import { dirname, join } from "@std/path";
import { PromptRunError } from "./errors.ts";
import {
  entriesOf,
  isFile,
  readStart,
  readText,
  remove,
  statOf,
  writeAtomically,
} from "./files.ts";
import { type Json, numberOf, parseJson, recordOf } from "./json.ts";

/** The format of one sort of record. */
export interface StoreFormat<Value> {
  version: number;
  maxBytes?: number;
  /** The value of a record of this version, or `undefined` where its fields are wrong. */
  read(record: Json): Value | undefined;
}

/** A record's value, or why there is none. */
export interface Stored<Value> {
  value?: Value;
  unreadable?: "damaged" | "from a newer release";
}

/** Reads a record. One that is missing counts as damaged. */
export function readStored<Value>(path: string, format: StoreFormat<Value>): Stored<Value> {
  try {
    return storedIn(readText(path, format.maxBytes), format);
  } catch {
    return { unreadable: "damaged" };
  }
}

function storedIn<Value>(text: string, format: StoreFormat<Value>): Stored<Value> {
  const record = recordOf(parseJson(text));
  if ((numberOf(record.version) ?? 0) > format.version) {
    return { unreadable: "from a newer release" };
  }
  const value = record.version === format.version ? format.read(record) : undefined;
  return value === undefined ? { unreadable: "damaged" } : { value };
}

/** Writes a record whole or not at all, for its owner's eyes alone. */
export function writeStored(path: string, { version }: StoreFormat<unknown>, fields: Json): void {
  writeAtomically(path, JSON.stringify({ version, ...fields }), { private: true });
}

/** A folder's entries, newest first. */
export function newestFirst(folder: string): { path: string; ageMs: number }[] {
  const now = Date.now();
  return entriesOf(folder).flatMap(({ name }) => {
    const path = join(folder, name);
    const changed = statOf(path)?.mtime;
    return changed ? { path, ageMs: now - changed.getTime() } : [];
  }).sort((a, b) => a.ageMs - b.ageMs);
}

/** A record that a team commits: laid out for diffs. None is `undefined`, and a damaged one throws. */
export function readCommitted<Value>(
  path: string,
  format: StoreFormat<Value>,
  text?: string,
): Value | undefined {
  if (text === undefined && !isFile(path)) return undefined;
  const source = text ?? readText(path, format.maxBytes);
  const { value, unreadable } = storedIn(source, format);
  if (value !== undefined) return value;
  const isConflict = /^<{7} /m.test(source);
  throw new PromptRunError(
    "prompt",
    `Cannot read the file: it ${isConflict ? "holds a merge conflict" : `is ${unreadable}`}`,
    {
      path,
      hint: unreadable === "damaged"
        ? "Mend it by hand, or restore it from git."
        : "Upgrade prompt-run.",
    },
  );
}

/** Writes such a record, whole or not at all. */
export function writeCommitted(
  path: string,
  { version }: StoreFormat<unknown>,
  fields: Json,
): void {
  writeAtomically(path, `${JSON.stringify({ version, ...fields }, null, 2)}\n`);
}

/** Runs `work` while no other process does so for this key. The system frees the lock of one that is killed. */
export async function exclusively<Result>(
  lockPath: string,
  work: () => Result | Promise<Result>,
): Promise<Result> {
  let file: Deno.FsFile | undefined;
  try {
    Deno.mkdirSync(dirname(lockPath), { recursive: true, mode: 0o700 });
    file = Deno.openSync(lockPath, { create: true, write: true, mode: 0o600 });
    await file.lock(true);
  } catch {
    // Without a lock, the work is still whole or not at all.
  }
  try {
    return await work();
  } finally {
    file?.close();
  }
}

/** Adds a line to a private file that other processes may be adding to, and gives the size that it had. */
export function appendLine(path: string, line: string): number {
  const size = statOf(path)?.size ?? 0;
  if (size === 0) Deno.mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  // A killed writer, or a full disk, may have left half a line.
  const lead = size > 0 && readStart(path, 1, size - 1)[0] !== 10 ? "\n" : "";
  // One appending write, which the system never mixes with another's.
  Deno.writeTextFileSync(path, `${lead}${line}\n`, { append: true, mode: 0o600 });
  return size;
}

/** Deletes a folder's entries that are older than `ageMs`, or not among the newest `most`. */
export function dropOldest(folder: string, most: number, ageMs: number): void {
  for (const [at, entry] of newestFirst(folder).entries()) {
    if (at >= most || entry.ageMs > ageMs) remove(entry.path);
  }
}
