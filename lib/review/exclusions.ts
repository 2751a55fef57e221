import { relative, SEPARATOR } from "@std/path";
import { anyGlob, type PathTest, realPath } from "../base/mod.ts";
import type { FileDiff } from "../git/mod.ts";
import { isGuarded } from "../trust/mod.ts";
import {
  type Config,
  CONFIG_NAME,
  type ConfigFile,
  type Context,
  inspectConfigFile,
} from "../workspace/mod.ts";

/** The config's `diff.exclude` and `diff.include`, over all layers. */
export interface Exclusions {
  excludes: PathTest;
  includes: PathTest;
}

/** Whether a path from the root names a config file. */
export function isConfigPath(path: string): boolean {
  return `/${path.toLowerCase()}`.endsWith(`/${CONFIG_NAME}`);
}

/**
 * For each project config that the change may have rewritten, through a link or a submodule too:
 * its path, and the path from the root at which the base commit would hold its text.
 */
export function touchedConfigs(
  files: readonly FileDiff[],
  { layers }: Config,
  { workspace: { sources } }: Context,
): Map<string, string> {
  const fromRoot = (path: string): string =>
    relative(sources.root, path).replaceAll(SEPARATOR, "/");
  const touched = new Map<string, string>();
  for (const { file: { path, origin } } of layers) {
    if (!isGuarded(origin)) continue;
    const [named, real] = [fromRoot(path), fromRoot(realPath(path))];
    // Some file systems ignore case.
    const place = `${real.toLowerCase()}/`;
    if (named !== real && files.some((file) => !file.regular)) touched.set(path, named);
    else if (files.some((file) => place.startsWith(`${file.path.toLowerCase()}/`))) {
      touched.set(path, real);
    }
  }
  return touched;
}

async function diffSettings(text: string, path: string): Promise<ConfigFile["diff"]> {
  const reading = inspectConfigFile({ path, origin: "project", read: () => text });
  // The change may be the very one that mends a broken config.
  return (await reading.catch(() => undefined))?.config?.diff;
}

/**
 * A change can show more of itself, never less: a config that it touches excludes only what it did
 * before as well. `before` holds the base commit's configs by path from the root.
 */
export async function exclusionsOf(
  { layers }: Config,
  touched: ReadonlyMap<string, string>,
  before: ReadonlyMap<string, string>,
): Promise<Exclusions> {
  const earlier = new Map<string, ConfigFile["diff"]>();
  for (const [path, text] of before) earlier.set(path, await diffSettings(text, path));
  const excluded = layers.flatMap(({ file, config }) => {
    const globs = config.diff?.exclude ?? [];
    const path = touched.get(file.path);
    if (path === undefined) return globs;
    return globs.filter((glob) => earlier.get(path)?.exclude?.includes(glob));
  });
  const included = [...layers.map(({ config }) => config.diff), ...earlier.values()]
    .flatMap((settings) => settings?.include ?? []);
  return { excludes: anyGlob(excluded), includes: anyGlob(included) };
}
