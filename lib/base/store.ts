// What outlives a run is one JSON file for each record, so that no two writers ever meet.
import { join } from "@std/path";
import { entriesOf, readText, statOf, writeAtomically } from "./files.ts";
import { type Json, numberOf, recordOf } from "./json.ts";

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
  let record: Json;
  try {
    record = recordOf(JSON.parse(readText(path, format.maxBytes)));
  } catch {
    return { unreadable: "damaged" };
  }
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
