import { dirname, resolve } from "@std/path";
import {
  isFile,
  isInside,
  labelled,
  markFences,
  paragraphs,
  readText,
  realPath,
} from "../base/mod.ts";
import { outsideItem } from "../trust/mod.ts";
import { runtimeText, type TrustItem, type Workspace } from "../workspace/mod.ts";
import { memoryFilesOf } from "./memory.ts";

/** A memory file, or a file that one imports. */
export interface MemoryFile {
  path: string;
  /** What must be approved before it is sent. */
  outside?: TrustItem;
}

const IMPORT_DEPTH = 5;

function importsOf(path: string): string[] {
  const lines = readText(path).split("\n");
  const fenced = markFences(lines);
  return lines.flatMap((line, index) =>
    fenced[index] ? [] : [...line.matchAll(/(?:^|\s)@([\w./-]*\w)/g)]
  )
    .map((match) => resolve(dirname(path), match[1] ?? "")).filter(isFile);
}

/** The project's memory files for a CLI, each followed by what it imports with `@path`. */
export function memoryFiles(workspace: Workspace, cli: "claude" | "gemini"): MemoryFile[] {
  const found = new Map<string, MemoryFile>();
  const add = (path: string, fromProject: boolean, depth: number): void => {
    if (found.has(realPath(path)) || depth > IMPORT_DEPTH) return;
    const outside = fromProject ? outsideItem(workspace, path) : undefined;
    found.set(realPath(path), { path, outside });
    if (!outside) { for (const imported of importsOf(path)) add(imported, fromProject, depth + 1); }
  };
  for (const path of memoryFilesOf(workspace, cli)) {
    add(path, isInside(workspace.sources.root, path), 0);
  }
  return [...found.values()];
}

/** The files as one text for a model, named from the project's root. */
export function memoryText(
  files: readonly MemoryFile[],
  { sources }: Workspace,
): string | undefined {
  const blocks = files.map(({ path }) =>
    labelled(
      "file",
      readText(path),
      isInside(sources.root, path) ? path.slice(sources.root.length + 1) : path,
    )
  );
  return files.length === 0 ? undefined : runtimeText("memory", { files: paragraphs(...blocks) });
}
