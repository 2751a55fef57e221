import { dirname, globToRegExp, isAbsolute, join, resolve } from "@std/path";
import { didYouMean, filesBelow, isFile, isInside } from "../base/mod.ts";
import {
  diskFile,
  listInLayers,
  type SourceFile,
  versionsInLayers,
  type Workspace,
} from "../workspace/mod.ts";

/** The folder of each layer that holds files of that sort. */
export type IncludeFolder = "personas" | "includes";

const ENDINGS = [".md", ".md.liquid", ".liquid", ""];

export function isGlob(name: string): boolean {
  return /[*?{[]/.test(name);
}

/** The folders that a path starts from: beside its prompt, then the project's root. */
function basesOf(from: SourceFile, name: string, { sources, home }: Workspace): [string[], string] {
  if (name.startsWith("~/")) return [home === undefined ? [] : [home], name.slice(2)];
  const beside = from.origin === "built-in" ? [] : [dirname(from.path)];
  return [/^\.{1,2}\//.test(name) ? beside : [...beside, sources.root], name];
}

function fileAt(path: string, from: SourceFile, { sources, home }: Workspace): SourceFile {
  const isProjects = from.origin === "project" ||
    (sources.root !== home && isInside(sources.root, path));
  return diskFile(path, isProjects ? "project" : "user");
}

const inLayersFirst = (name: string): boolean => !/^(\.{1,2}|~)\//.test(name) && !isAbsolute(name);

function matchGlob(
  workspace: Workspace,
  folder: IncludeFolder,
  glob: string,
  from: SourceFile,
): SourceFile[] {
  const [bases, path] = basesOf(from, glob, workspace);
  const parts = path.split("/");
  const fixed = parts.slice(0, parts.findIndex(isGlob)).join("/");
  const pattern = globToRegExp(parts.slice(parts.findIndex(isGlob)).join("/"), {
    globstar: true,
    extended: true,
  });
  const layered = inLayersFirst(glob) && !parts.includes("..")
    ? [join(folder, fixed), fixed].filter(Boolean)
    : [];
  const sources: (() => Iterable<[string, SourceFile]>)[] = [
    ...layered.map((start) => () => listInLayers(workspace, start)),
    ...bases.map((base) => resolve(base, fixed)).map((start) => () =>
      filesBelow(start).map((
        name,
      ): [string, SourceFile] => [name, fileAt(join(start, name), from, workspace)])
    ),
  ];
  for (const list of sources) {
    const files = [...list()].filter(([name, file]) =>
      pattern.test(name) && file.path !== from.path
    );
    if (files.length > 0) return files.map(([, file]) => file);
  }
  return [];
}

/** The files that a name, a path or a glob stands for in the prompt `from`. */
export function findIncluded(
  workspace: Workspace,
  folder: IncludeFolder,
  name: string,
  from: SourceFile,
): SourceFile[] {
  const spellings = (stem: string): string[] => ENDINGS.map((ending) => stem + ending);
  const [layered] = inLayersFirst(name)
    ? versionsInLayers(workspace, [
      ...spellings(`${folder}/${name}`),
      ...name.includes("/") ? spellings(name) : [],
    ])
    : [];
  if (layered) return [layered];
  const [bases, path] = basesOf(from, name, workspace);
  const beside = bases.flatMap((base) => spellings(resolve(base, path)))
    .find((candidate) => isFile(candidate) && (candidate !== from.path || !inLayersFirst(name)));
  if (beside !== undefined) return [fileAt(beside, from, workspace)];
  return isGlob(name) ? matchGlob(workspace, folder, name, from) : [];
}

/** The remedy for a name that matches no file. */
export function includeHint(workspace: Workspace, folder: IncludeFolder, name: string): string {
  if (isGlob(name)) return "Add a file that it matches, under prompts/ or beside the prompt.";
  const names = [...listInLayers(workspace, folder).keys()].map((file) =>
    file.replace(/(\.md|\.liquid)+$/, "")
  );
  return `${
    didYouMean(name, names)
  }Put it in prompts/${folder}/, or give a path from the prompt's folder.`;
}
