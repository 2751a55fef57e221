import type { SourceFile } from "../workspace/mod.ts";
import { type Document, readDocument } from "./document.ts";
import type { Header } from "./header/header_blocks.ts";
import { type Metadata, readMetadata } from "./header/metadata.ts";

/** A prompt file, read and checked. */
export interface Prompt extends Document {
  /** The name that it runs under. */
  name: string;
  /** From its metadata, or else its first line. */
  description: string;
  /** Its metadata. */
  metadata: Metadata;
}

/** The description, the title or else the body's first line, on one line. */
export function descriptionOf({ values, body }: Header): string {
  const stated = [values.description, values.title].find((text) =>
    typeof text === "string" && text.trim()
  );
  if (typeof stated === "string") return stated.trim().replace(/\s+/g, " ");
  const firstLine = /\S.*/.exec(body.replace(/^\s*(<!--[^]*?-->|```[^]*?```)/, ""))?.[0] ?? "";
  return firstLine.replace(/^#+\s+/, "").trim();
}

/** Reads a prompt. A wrong value for one of our keys is an error. */
export async function loadPrompt(file: SourceFile & { name: string }): Promise<Prompt> {
  const document = await readDocument(file);
  return {
    ...document,
    name: file.name,
    description: descriptionOf(document.header),
    metadata: readMetadata(document.header, file.path),
  };
}
