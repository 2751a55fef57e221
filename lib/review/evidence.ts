import { join } from "@std/path";
import { decodeText, foldersAbove, isFile, LIMITS, readStart } from "../base/mod.ts";
import {
  ATTRIBUTES_NAME,
  type Diff,
  type FileDiff,
  GENERATED,
  isAttributesPath,
  readSide,
} from "../git/mod.ts";
import type { Context } from "../workspace/mod.ts";
import { isUtf16, looksLikeText, SAMPLE_BYTES } from "./content.ts";

/** What the two sides of a change hold besides the patch. */
interface Evidence {
  attributes: Map<string, string>;
  configs: Map<string, string>;
  /** The opaque files that are text on either side, with the encoding of the newest such side. */
  text: Map<FileDiff, "utf-8" | "utf-16">;
  /** The opaque files of which a side could be read. */
  sampled: Set<FileDiff>;
}

/** Whether the checkout's attributes in a folder might mark a file as generated. */
function mayMarkGenerated(folder: string, { workspace }: Context): boolean {
  const path = join(workspace.root, folder, ATTRIBUTES_NAME);
  try {
    return isFile(path) && decodeText(readStart(path, LIMITS.promptFileBytes)).includes(GENERATED);
  } catch {
    return true;
  }
}

/** Reads the base's attributes and configs, and samples of the opaque files. */
export async function readEvidence(
  { files, range }: Diff,
  configPaths: readonly string[],
  context: Context,
): Promise<Evidence> {
  const found: Evidence = {
    attributes: new Map(),
    configs: new Map(),
    text: new Map(),
    sampled: new Set(),
  };
  const folders = new Set(files.flatMap((file) => [file.path, file.oldPath].flatMap(foldersAbove)));
  const opaque = range ? files.filter((file) => file.opaque) : [];
  // Most changes need no second git process. A wrong guess here shows more of a change, never less.
  const isPlain = range?.to === undefined && configPaths.length === 0 && opaque.length === 0 &&
    !files.some(({ oldPath }) => isAttributesPath(oldPath)) &&
    ![...folders].some((folder) => mayMarkGenerated(folder, context));
  if (isPlain || (!range && !context.workspace.gitRoot)) return found;

  const paths = [...[...folders].map((folder) => folder + ATTRIBUTES_NAME), ...configPaths];
  const [settings, before, after] = await Promise.all([
    readSide("old", { from: range?.from, description: "" }, {
      paths,
      maxBytes: LIMITS.promptFileBytes,
    }, context),
    readSide(
      "old",
      range,
      { paths: opaque.map(({ oldPath }) => oldPath), maxBytes: SAMPLE_BYTES },
      context,
    ),
    readSide(
      "new",
      range,
      { paths: opaque.map(({ path }) => path), maxBytes: SAMPLE_BYTES },
      context,
    ),
  ]);
  for (const [path, bytes] of settings) {
    if (isAttributesPath(path)) {
      found.attributes.set(path.slice(0, -ATTRIBUTES_NAME.length), decodeText(bytes));
    } else found.configs.set(path, decodeText(bytes));
  }
  for (const file of opaque) {
    for (const bytes of [before.get(file.oldPath), after.get(file.path)]) {
      if (bytes) found.sampled.add(file);
      if (bytes?.length && looksLikeText(bytes)) {
        found.text.set(file, isUtf16(bytes) ? "utf-16" : "utf-8");
      }
    }
  }
  return found;
}
