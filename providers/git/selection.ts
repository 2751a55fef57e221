import { PromptRunError } from "../../lib/errors.ts";
import { LIMITS } from "../../lib/limits.ts";
import { decodeText } from "../../lib/text.ts";
import type { Config } from "../../lib/workspace/config.ts";
import type { Context } from "../../lib/workspace/context.ts";
import { ATTRIBUTES_NAME, attributesFrom } from "./attributes.ts";
import { hasSourceName, isUtf16, looksLikeText, SAMPLE_BYTES } from "./content.ts";
import { exclusionsOf, isConfigPath, touchedConfigs } from "./exclusions.ts";
import { foldersAbove } from "./globs.ts";
import { readBlobs } from "./objects.ts";
import { type FilePatch, type Range, textPatchesOf } from "./patch.ts";

/** Why a file is left out. */
export type Omission = "excluded" | "generated" | "binary";

/** A change, sorted into what a reviewer reads and what is only named. */
export interface Selection {
  shown: FilePatch[];
  omitted: Map<string, Omission>;
}

/** What the two sides of a change hold besides the patch. */
interface Evidence {
  attributes: Map<string, string>;
  configs: Map<string, string>;
  /** The opaque files that are text on either side, with the encoding of the newest such side. */
  text: Map<FilePatch, "utf-8" | "utf-16">;
  /** The opaque files of which a side could be read. */
  sampled: Set<FilePatch>;
}

async function readEvidence(
  files: readonly FilePatch[],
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
  const sample = (name: string, file: FilePatch) => ({
    name,
    maxBytes: SAMPLE_BYTES,
    keep(bytes: Uint8Array): void {
      found.sampled.add(file);
      if (bytes.length === 0 || !looksLikeText(bytes)) return;
      found.text.set(file, isUtf16(bytes) ? "utf-16" : "utf-8");
    },
  });
  const folders = new Set(files.flatMap((file) => [file.path, file.oldPath].flatMap(foldersAbove)));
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

/** Decides what is left out, by rules that the change itself has no say in. */
export async function select(
  files: readonly FilePatch[],
  range: Range,
  config: Config,
  context: Context,
): Promise<Selection> {
  const touched = touchedConfigs(files, config, context);
  const configPaths = [...touched.values(), ...files.map((f) => f.oldPath).filter(isConfigPath)]
    .filter((path) => !path.startsWith("../"));
  const evidence = await readEvidence(files, configPaths, range, context);
  const { excludes, includes } = await exclusionsOf(config, touched, evidence.configs);
  const marksOf = attributesFrom(evidence.attributes);

  const byName = (path: string): Omission | undefined => {
    // The files that hold these rules are always shown.
    if (isConfigPath(path) || `/${path}`.endsWith(`/${ATTRIBUTES_NAME}`)) return undefined;
    const reason = excludes(path) ? "excluded" : marksOf(path).generated ? "generated" : undefined;
    return reason && !includes(path) ? reason : undefined;
  };
  const isBinary = (file: FilePatch): boolean => {
    const paths = [file.path, file.oldPath];
    if (!file.opaque || paths.some(hasSourceName)) return false;
    if (paths.every((path) => marksOf(path).binary && !includes(path))) return true;
    return evidence.sampled.has(file) && !evidence.text.has(file);
  };

  const shown: FilePatch[] = [];
  const omitted = new Map<string, Omission>();
  const again = new Map<string, { paths: string[]; utf16: boolean }>();
  for (const file of files) {
    const { path, oldPath } = file;
    const now = file.regular ? byName(path) : undefined;
    const before = oldPath === path ? now : byName(oldPath);
    const reason = before && now || (isBinary(file) ? "binary" : undefined);
    const utf16 = evidence.text.get(file) === "utf-16";
    // A bare rename would bring in, unread, a file that was left out when it was added.
    const surfaces = before !== undefined || hasSourceName(path) && !hasSourceName(oldPath);
    if (reason !== undefined) omitted.set(path, reason);
    else if (surfaces) {
      const hunks = file.text.indexOf("\nindex ");
      shown.push(hunks === -1 ? file : { ...file, text: file.text.slice(0, hunks + 1) });
      again.set(path, { paths: [path], utf16 });
    } else if (file.opaque) again.set(path, { paths: [...new Set([oldPath, path])], utf16 });
    else shown.push(file);
  }
  return { shown: again.size > 0 ? await withText(shown, again, range, context) : shown, omitted };
}

/** Adds the files that git must be asked for again, as text. */
async function withText(
  shown: readonly FilePatch[],
  again: ReadonlyMap<string, { paths: string[]; utf16: boolean }>,
  range: Range,
  context: Context,
): Promise<FilePatch[]> {
  const groups = [...again.values()].map(({ paths }) => paths);
  const wanted = new Set(groups.flat());
  const found = (await textPatchesOf(groups, range, context)).filter((f) => wanted.has(f.path));
  const paths = new Set(found.map(({ path }) => path));
  const lost = [...again.keys()].find((path) => !paths.has(path));
  if (lost !== undefined) {
    throw new PromptRunError("context", `git gave no diff for ${JSON.stringify(lost)}`, {
      hint: "If the index changed meanwhile, run this again.",
    });
  }
  // A change of type has two parts under one path, of which one may be here already.
  const have = new Set(shown.filter(({ path }) => wanted.has(path)).map(({ text }) => text));
  const readable = found.filter(({ text }) => !have.has(text)).map((file) => ({
    ...file,
    text: file.text.replaceAll("\0", again.get(file.path)?.utf16 ? "" : "\u2400"),
  }));
  return [...shown, ...readable].sort((a, b) => a.path < b.path ? -1 : a.path > b.path ? 1 : 0);
}
