import { globToRegExp } from "@std/path";

/** Tests a path from the project's root, written with `/`. */
export type PathTest = (path: string) => boolean;

/** The folders above a path, from the top: `""`, `"a/"` and `"a/b/"` for `a/b/c`. */
export function foldersAbove(path: string): string[] {
  return ["", ...Array.from(path.matchAll(/\//g), ({ index }) => path.slice(0, index + 1))];
}

/** Matches as git does: a glob with no slash meets a file's name at any depth. */
export function fileGlob(glob: string): PathTest {
  const anchored = glob.includes("/");
  const plain = glob.replace(/^\.?\//, "");
  let matches: PathTest = (path) => path === plain;
  if (/[*?[{\\]/.test(plain)) {
    try {
      const pattern = globToRegExp(plain.replaceAll("[^", "[!"), { extended: false });
      matches = (path) => pattern.test(path);
    } catch {
      // A glob that makes no sense, such as [z-a], is only a name.
    }
  }
  return anchored ? matches : (path) => matches(path.slice(path.lastIndexOf("/") + 1));
}

/** Matches a file if one of the globs meets it, or a folder above it. */
export function anyGlob(globs: readonly string[]): PathTest {
  const tests = globs.map((glob) => fileGlob(glob.replace(/\/$/, "")));
  return (path) =>
    [path, ...foldersAbove(path).slice(1).map((folder) => folder.slice(0, -1))]
      .some((candidate) => tests.some((test) => test(candidate)));
}

/** Globs with commas between them. A comma inside braces is the glob's own. */
export function splitGlobs(text: string): string[] {
  return text.split(/,(?![^{]{0,500}\})/).map((item) => item.trim()).filter(Boolean);
}
