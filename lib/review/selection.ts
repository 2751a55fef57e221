import { PromptRunError } from "../base/mod.ts";
import {
  attributesFrom,
  type FileDiff,
  formatFile,
  isAttributesPath,
  type Range,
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
}

/** Decides what is left out, by rules that the change itself has no say in. */
export async function select(
  files: readonly FileDiff[],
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
    if (isConfigPath(path) || isAttributesPath(path)) return undefined;
    const reason = excludes(path) ? "excluded" : marksOf(path).generated ? "generated" : undefined;
    return reason && !includes(path) ? reason : undefined;
  };
  const isBinary = (file: FileDiff): boolean => {
    const paths = [file.path, file.oldPath];
    if (!file.opaque || paths.some(hasSourceName)) return false;
    if (paths.every((path) => marksOf(path).binary && !includes(path))) return true;
    return evidence.sampled.has(file) && !evidence.text.has(file);
  };

  const shown: FileDiff[] = [];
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
      shown.push({ ...file, header: file.header.replace(/^index [^]*/m, ""), hunks: [] });
      again.set(path, { paths: [path], utf16 });
    } else if (file.opaque) again.set(path, { paths: [...new Set([oldPath, path])], utf16 });
    else shown.push(file);
  }
  return { shown: again.size > 0 ? await withText(shown, again, range, context) : shown, omitted };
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
  const readable = found.filter((file) => !have.has(formatFile(file))).map((file) => {
    const standIn = again.get(file.path)?.utf16 ? "" : "\u2400";
    return {
      ...file,
      hunks: file.hunks.map((hunk) => ({ ...hunk, text: hunk.text.replaceAll("\0", standIn) })),
    };
  });
  return [...shown, ...readable].sort((a, b) => a.path < b.path ? -1 : a.path > b.path ? 1 : 0);
}
