import { anyGlob, fileGlob, pathFrom, type PathTest, realPath } from "../base/mod.ts";
import type { FileDiff } from "../git/mod.ts";
import { isGuarded } from "../trust/mod.ts";
import {
  type Config,
  CONFIG_NAME,
  type ConfigFile,
  type Context,
  inspectConfigFile,
} from "../workspace/mod.ts";

/** What the config says of a change's files, over all layers. */
export interface Exclusions {
  /** `diff.exclude` of the user and the project. */
  excludes: PathTest;
  /** The same as built in, which names files and never a folder. */
  isLockFile: PathTest;
  /** `diff.include`. */
  includes: PathTest;
  /** `review.skip`. */
  skips: PathTest;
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
  const touched = new Map<string, string>();
  for (const { file: { path, origin } } of layers) {
    if (!isGuarded(origin)) continue;
    const [named, real] = [pathFrom(sources.root, path), pathFrom(sources.root, realPath(path))];
    // Some file systems ignore case.
    const place = `${real.toLowerCase()}/`;
    if (named !== real && files.some((file) => !file.regular)) touched.set(path, named);
    else if (files.some((file) => place.startsWith(`${file.path.toLowerCase()}/`))) {
      touched.set(path, real);
    }
  }
  return touched;
}

/** The settings in an earlier version of a config. A change may be the one that mends a broken one. */
export async function earlierConfig(text: string, path: string): Promise<ConfigFile> {
  const reading = inspectConfigFile({ path, origin: "project", read: () => text });
  return (await reading.catch(() => undefined))?.config ?? {};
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
  const earlier = new Map<string, ConfigFile>();
  for (const [path, text] of before) earlier.set(path, await earlierConfig(text, path));
  const agreed = (
    isOurs: boolean,
    globsOf: (config: ConfigFile) => string[] | undefined,
  ): string[] =>
    layers.filter(({ file }) => (file.origin === "built-in") === isOurs).flatMap(
      ({ file, config }) => {
        const path = touched.get(file.path);
        return (globsOf(config) ?? []).filter((glob) =>
          path === undefined || globsOf(earlier.get(path) ?? {})?.includes(glob)
        );
      },
    );
  const lockFiles = agreed(true, ({ diff }) => diff?.exclude).map(fileGlob);
  const included = [...layers.map(({ config }) => config), ...earlier.values()].flatMap((
    { diff },
  ) => diff?.include ?? []);
  return {
    excludes: anyGlob(agreed(false, ({ diff }) => diff?.exclude)),
    isLockFile: (path) => lockFiles.some((meets) => meets(path)),
    includes: anyGlob(included),
    skips: anyGlob(agreed(false, ({ review }) => review?.skip)),
  };
}
