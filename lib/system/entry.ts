import { Fields, readHeader } from "../prompt/mod.ts";
import type { SourceFile } from "../workspace/mod.ts";
import type { Dialect } from "./template/template.ts";

/** The folders of the catalogue. */
export const FOLDERS = ["system", "agents", "reminders", "tools", "skills", "data"] as const;

export type Folder = typeof FOLDERS[number];

/** One file of a catalogue. */
export interface Entry {
  file: SourceFile;
  /** Its metadata. */
  fields: Fields;
  body: string;
  /** The line of the file on which the body starts. */
  bodyLine: number;
  /** How the body is read. Claude's own agents and skills are `plain`: they are no templates. */
  dialect: Dialect | "plain";
  /** Whether it comes from an outside catalogue, and so uses that one's variables. */
  isOutside: boolean;
}

/** Reads a markdown file with optional metadata. */
export function readEntry(file: SourceFile, dialect: Entry["dialect"] = "markdown"): Entry {
  const { body, bodyLine, ...header } = readHeader(file);
  return { file, fields: Fields.of(header, file.path), body, bodyLine, dialect, isOutside: false };
}

/** The entry's description, on one line. */
export function descriptionOf({ fields }: Entry): string {
  return (fields.text("description") ?? "").trim().split(/\n|\\n/)[0] ?? "";
}
