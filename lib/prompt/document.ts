import { messageOf, PromptRunError } from "../errors.ts";
import { isRecord, lineAt } from "../text.ts";
import type { SourceFile } from "../workspace/layers.ts";
import { type Header, readHeader } from "./header.ts";
import { noFields } from "./header_yaml.ts";
import { normalizeKey } from "./keys.ts";
import { asksForLiquid } from "./metadata.ts";

/** The language of a body: ours with Claude's, Gemini's, or Liquid. */
export type Dialect = "markdown" | "toml" | "liquid";

/** A prompt, a persona or an include, as read from its file. */
export interface Document {
  /** Where it came from. */
  file: SourceFile;
  /** Its metadata and its body. */
  header: Header;
  /** The language of the body. */
  dialect: Dialect;
}

const LIQUID_PATH = /\.liquid$|(^built-in:|[\\/])(\.swissarmyhammer|\.system|_partials)[\\/]/i;

function asText(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(asText);
  if (!isRecord(value)) return String(value);
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, asText(inner)]));
}

async function readToml(file: SourceFile): Promise<Header> {
  const { parse } = await import("@std/toml");
  const { path } = file;
  const text = file.read().replace(/\r\n?/g, "\n");
  const hint = 'A command in TOML needs prompt = "…", and may have description = "…".';
  let table: Record<string, unknown>;
  try {
    table = parse(text);
  } catch (error) {
    const [, line = "1", cause] =
      /^(?:Parse error on line (\d+), column \d+: )?(.*)/.exec(messageOf(error)) ?? [];
    throw new PromptRunError("prompt", `Cannot read the TOML: ${cause}`, {
      path,
      line: Number(line),
      hint,
    });
  }
  const { prompt: body, ...rest } = table;
  if (typeof body !== "string") {
    throw new PromptRunError("prompt", 'Cannot find the text of "prompt"', { path, line: 1, hint });
  }
  const fields = noFields();
  const lineOf = (key: string): number => lineAt(text, `\n${text}`.indexOf(`\n${key}`));
  for (const [key, value] of Object.entries(rest)) {
    fields.values[normalizeKey(key)] = asText(value);
    fields.lines[normalizeKey(key)] = lineOf(key);
  }
  const startsBelow = /^prompt\s*=\s*("""|''')\n/m.test(text);
  return {
    ...fields,
    body,
    bodyLine: lineOf("prompt") + Number(startsBelow),
    isPlainFrontMatter: false,
  };
}

/** Reads a file in whichever format its name and place say. */
export async function readDocument(file: SourceFile): Promise<Document> {
  if (file.read().includes("\0")) {
    throw new PromptRunError("prompt", "Cannot read the file: it is not text", {
      path: file.path,
      hint: "Save it as UTF-8.",
    });
  }
  if (/\.toml$/i.test(file.path)) return { file, header: await readToml(file), dialect: "toml" };
  const header = readHeader(file);
  const isLiquid = LIQUID_PATH.test(file.path) || asksForLiquid(header, file.path);
  return { file, header, dialect: isLiquid ? "liquid" : "markdown" };
}
