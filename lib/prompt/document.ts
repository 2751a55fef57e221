import { PromptRunError } from "../base/mod.ts";
import type { SourceFile } from "../workspace/mod.ts";
import { type Header, readHeaderWith } from "./header/header_blocks.ts";
import { asksForLiquid } from "./header/metadata.ts";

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

let withYaml: typeof import("./header/header.ts") | undefined;

/** Loads the YAML library only for a header that turns out to need it. */
async function readMarkdown(file: SourceFile): Promise<Header> {
  if (withYaml) return withYaml.readHeader(file);
  let isSimple = true;
  const header = readHeaderWith(file, () => {
    isSimple = false;
    return {};
  });
  return isSimple ? header : (withYaml = await import("./header/header.ts")).readHeader(file);
}

/** Reads a file in whichever format its name and place say. */
export async function readDocument(file: SourceFile): Promise<Document> {
  if (file.read().includes("\0")) {
    throw new PromptRunError("prompt", "Cannot read the file: it is not text", {
      path: file.path,
      hint: "Save it as UTF-8.",
    });
  }
  if (/\.toml$/i.test(file.path)) {
    return { file, header: (await import("./header/toml.ts")).readToml(file), dialect: "toml" };
  }
  const header = await readMarkdown(file);
  const isLiquid = LIQUID_PATH.test(file.path) || asksForLiquid(header, file.path);
  return { file, header, dialect: isLiquid ? "liquid" : "markdown" };
}
