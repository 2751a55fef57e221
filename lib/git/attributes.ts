// `git check-attr` reads the working tree or the index, which the change under review controls.
// Reading a commit takes git 2.40, so the few attributes in use are worked out here.
import { fileGlob, foldersAbove, type PathTest } from "../base/mod.ts";
import { unquote } from "./diff.ts";

export const ATTRIBUTES_NAME = ".gitattributes";
export const GENERATED = "linguist-generated";

/** Whether a path from the root names a file of attributes. */
export function isAttributesPath(path: string): boolean {
  return `/${path}`.endsWith(`/${ATTRIBUTES_NAME}`);
}

/** What a commit's attributes say of a file. */
export interface Marks {
  generated: boolean;
  /** It is marked `binary` or `-diff`. */
  binary: boolean;
}

interface Rule {
  matches: PathTest;
  marks: Partial<Marks>;
}

const MACRO = "[attr]";

function marksOf(words: string[], macros: Map<string, Partial<Marks>>): Partial<Marks> {
  const marks: Partial<Marks> = {};
  for (const word of words) {
    const [, sign, name = "", value] = /^([-!]?)([^=]*)(?:=(.*))?$/s.exec(word) ?? [];
    if (name === GENERATED) marks.generated = !sign && value !== "false";
    else if (name === "diff") marks.binary = sign === "-";
    else if (word === name) Object.assign(marks, macros.get(name));
  }
  return marks;
}

function linesOf(text: string): [pattern: string, words: string[]][] {
  return text.split("\n").flatMap((line) => {
    const [pattern, ...words] = line.match(/^\s*"(?:[^"\\]|\\.)*"|\S+/g) ?? [];
    if (pattern === undefined || /^[#!]/.test(pattern)) return [];
    return [[unquote(pattern.trim()), words]];
  });
}

/** `files` holds the text of each `.gitattributes` by its folder, as `foldersAbove` spells it. */
export function attributesFrom(files: ReadonlyMap<string, string>): (path: string) => Marks {
  const macros = new Map<string, Partial<Marks>>([["binary", { binary: true }]]);
  for (const [pattern, words] of linesOf(files.get("") ?? "")) {
    if (pattern.startsWith(MACRO)) macros.set(pattern.slice(MACRO.length), marksOf(words, macros));
  }
  const rules = new Map<string, Rule[]>();
  for (const [folder, text] of files) {
    const own = linesOf(text).flatMap(([pattern, words]) => {
      const marks = marksOf(words, macros);
      // A folder's attributes do not reach the files in it.
      const isForFiles = !pattern.startsWith(MACRO) && !/\/$|^\.\//.test(pattern);
      if (!isForFiles || Object.keys(marks).length === 0) return [];
      // Braces are no syntax to git, and "a/**" does not meet "a" itself.
      const glob = pattern.replace(/[{}]/g, "[$&]").replace(/\/\*\*$/, "/**/?*");
      return [{ matches: fileGlob(glob), marks }];
    });
    rules.set(folder, own);
  }
  return (path) => {
    const found: Marks = { generated: false, binary: false };
    for (const folder of foldersAbove(path)) {
      for (const { matches, marks } of rules.get(folder) ?? []) {
        if (matches(path.slice(folder.length))) Object.assign(found, marks);
      }
    }
    return found;
  };
}
