import { join } from "@std/path";
import { decodeText, foldersAbove, isFile, LIMITS, readStart } from "../base/mod.ts";
import {
  ATTRIBUTES_NAME,
  type FileDiff,
  GENERATED,
  isAttributesPath,
  type Range,
  readBlobs,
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

/** Reads the base's attributes and configs, and samples of the opaque files, by one git call. */
export async function readEvidence(
  files: readonly FileDiff[],
  configPaths: readonly string[],
  { from = "HEAD", to = ":0" }: Range,
  context: Context,
): Promise<Evidence> {
  const found: Evidence = {
    attributes: new Map(),
    configs: new Map(),
    text: new Map(),
    sampled: new Set(),
  };
  const baseFile = (path: string, into: Map<string, string>, key: string) => ({
    name: `${from}:${path}`,
    maxBytes: LIMITS.promptFileBytes,
    keep: (bytes: Uint8Array): void => void into.set(key, decodeText(bytes)),
  });
  const sample = (name: string, file: FileDiff) => ({
    name,
    maxBytes: SAMPLE_BYTES,
    keep(bytes: Uint8Array): void {
      found.sampled.add(file);
      if (bytes.length === 0 || !looksLikeText(bytes)) return;
      found.text.set(file, isUtf16(bytes) ? "utf-16" : "utf-8");
    },
  });
  const folders = new Set(files.flatMap((file) => [file.path, file.oldPath].flatMap(foldersAbove)));
  // Most changes need no second git process. A wrong guess here shows more of a change, never less.
  const isPlain = to === ":0" && configPaths.length === 0 &&
    !files.some(({ opaque, oldPath }) => opaque || isAttributesPath(oldPath)) &&
    ![...folders].some((folder) => mayMarkGenerated(folder, context));
  if (isPlain) return found;
  const requests = [
    ...[...folders].map((folder) => baseFile(folder + ATTRIBUTES_NAME, found.attributes, folder)),
    ...configPaths.map((path) => baseFile(path, found.configs, path)),
    ...files.filter(({ opaque }) => opaque).flatMap((file) => [
      sample(`${from}:${file.oldPath}`, file),
      sample(`${to}:${file.path}`, file),
    ]),
  ];
  await readBlobs(requests, context, ({ keep }, bytes) => keep(bytes));
  return found;
}
