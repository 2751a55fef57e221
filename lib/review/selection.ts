import { decodeText, LIMITS, PromptRunError } from "../base/mod.ts";
import {
  attributesFrom,
  type Diff,
  type FileDiff,
  formatFile,
  type Hunk,
  hunksBetween,
  isAttributesPath,
  type Range,
  readSide,
  textPatchesOf,
} from "../git/mod.ts";
import type { Config, Context } from "../workspace/mod.ts";
import { hasSourceName } from "./content.ts";
import { readEvidence } from "./evidence.ts";
import { exclusionsOf, isConfigPath, touchedConfigs } from "./exclusions.ts";

/** Why a file is left out. */
export type Omission = "excluded" | "generated" | "binary";

/** A change, sorted into what a reviewer reads and what is only named. */
export interface Selection {
  shown: FileDiff[];
  omitted: Map<string, Omission>;
  /** Whether `review.skip` covers every file. */
  needsNoReview: boolean;
}

/** Decides what is left out of `files`, by rules that the whole `change` has no say in. */
export async function select(
  files: FileDiff[],
  change: Diff,
  config: Config,
  context: Context,
): Promise<Selection> {
  const { range } = change;
  const touched = touchedConfigs(change.files, config, context);
  const configPaths = [
    ...touched.values(),
    ...change.files.map((f) => f.oldPath).filter(isConfigPath),
  ]
    .filter((path) => !path.startsWith("../"));
  const evidence = await readEvidence({ ...change, files }, configPaths, context);
  const { excludes, isLockFile, includes, skips } = await exclusionsOf(
    config,
    touched,
    evidence.configs,
  );
  const marksOf = attributesFrom(evidence.attributes);

  // The files that hold these rules are always shown.
  const holdsRules = (path: string): boolean => isConfigPath(path) || isAttributesPath(path);
  // For a diff that came as text, git cannot say what they were before it.
  const hasRules = range !== undefined || !change.files.some(({ path }) => holdsRules(path));
  const byName = (path: string, isProgram = false): Omission | undefined => {
    const isExcluded = (hasRules && excludes(path)) || (isLockFile(path) && !isProgram);
    const reason = isExcluded
      ? "excluded"
      : hasRules && marksOf(path).generated
      ? "generated"
      : undefined;
    return reason && !includes(path) && !holdsRules(path) ? reason : undefined;
  };
  const isBinary = (file: FileDiff): boolean => {
    const paths = [file.path, file.oldPath];
    if (!file.opaque || paths.some(hasSourceName)) return false;
    if (hasRules && paths.every((path) => marksOf(path).binary && !includes(path))) return true;
    return range ? evidence.sampled.has(file) && !evidence.text.has(file) : file.hunks.length === 0;
  };

  const shown: FileDiff[] = [];
  const omitted = new Map<string, Omission>();
  const again = new Map<string, { paths: string[]; utf16: boolean }>();
  for (const file of files) {
    const { path, oldPath } = file;
    const now = file.regular
      ? byName(path, /^(index \S+|new (file )?mode) 100755/m.test(file.header))
      : undefined;
    const before = oldPath === path ? now : byName(oldPath);
    const reason = before && now || (isBinary(file) ? "binary" : undefined);
    const utf16 = evidence.text.get(file) === "utf-16";
    // A bare rename would bring in, unread, a file that was left out when it was added.
    const surfaces = before !== undefined || hasSourceName(path) && !hasSourceName(oldPath);
    if (reason !== undefined) omitted.set(path, reason);
    else if (range === undefined) shown.push(asGiven(file));
    else if (surfaces) {
      shown.push({ ...file, header: file.header.replace(/^index [^]*/m, ""), hunks: [] });
      again.set(path, { paths: [path], utf16 });
    } else if (file.opaque) again.set(path, { paths: [...new Set([oldPath, path])], utf16 });
    else shown.push(file);
  }
  const needsNoReview = files.length > 0 && change.lead.every(({ starts }) => !starts) &&
    files.flatMap(({ path, oldPath }) => [path, oldPath]).every((path) =>
      skips(path) && !holdsRules(path)
    );
  return {
    shown: range && again.size > 0 ? await withText(shown, again, range, context) : shown,
    omitted,
    needsNoReview,
  };
}

/** A file of a diff that came as text, for which git cannot be asked again. */
function asGiven(file: FileDiff): FileDiff {
  if (!file.opaque || file.hunks.length > 0) return file;
  throw new PromptRunError("context", `The given diff holds no lines of "${file.path}"`, {
    hint: 'Make it with "git diff --text", or name the change with --commit or --range.',
  });
}

/** The hunks of a file in UTF-16, whose bytes git would cut in the middle of a character. */
async function decodedHunks(
  { path, oldPath }: FileDiff,
  range: Range,
  context: Context,
): Promise<Hunk[]> {
  const textOn = async (side: "old" | "new", name: string): Promise<string> => {
    const read = await readSide(
      side,
      range,
      { paths: [name], maxBytes: LIMITS.diffBytes },
      context,
    );
    return decodeText(read.get(name) ?? new Uint8Array());
  };
  return await hunksBetween(await textOn("old", oldPath), await textOn("new", path), context);
}

/** Adds the files that git must be asked for again, as text. */
async function withText(
  shown: readonly FileDiff[],
  again: ReadonlyMap<string, { paths: string[]; utf16: boolean }>,
  range: Range,
  context: Context,
): Promise<FileDiff[]> {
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
  const have = new Set(shown.filter(({ path }) => wanted.has(path)).map(formatFile));
  const readable: FileDiff[] = [];
  for (const file of found.filter((file) => !have.has(formatFile(file)))) {
    const hunks = again.get(file.path)?.utf16
      ? await decodedHunks(file, range, context)
      : file.hunks;
    readable.push({
      ...file,
      hunks: hunks.map((hunk) => ({ ...hunk, text: hunk.text.replaceAll("\0", "\u2400") })),
    });
  }
  return [...shown, ...readable].sort((a, b) => a.path < b.path ? -1 : a.path > b.path ? 1 : 0);
}
