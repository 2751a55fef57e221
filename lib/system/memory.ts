import { dirname, join, relative, resolve } from "@std/path";
import { ancestors, isFile, readText, realPath } from "../base/mod.ts";
import { memoryFilesOf, userMemoryFiles } from "../hosts/mod.ts";
import { belongsToStranger, diskFile, type SourceFile, type Workspace } from "../workspace/mod.ts";
import type { MemoryFile, SystemConfig } from "./config.ts";
import { admitted, type SystemContext } from "./linked_files.ts";

/** A memory file on disk, with the name and the rank that the model is told. */
type Candidate = Omit<MemoryFile, "text"> & { file: SourceFile };

/** The memory files that exist, in the order in which they are joined. */
export function memoryCandidates({ cwd, root, sources }: Workspace): Candidate[] {
  const inProject = (path: string, scope: Candidate["scope"]): Candidate => ({
    path: relative(sources.cwd, path),
    scope,
    file: diskFile(path, "project"),
  });
  const above = ancestors(root).slice(1).map((folder) => join(folder, "CLAUDE.md"))
    .filter((path) => !belongsToStranger(path) && !belongsToStranger(dirname(path)));
  return [
    inProject(join(sources.cwd, "CLAUDE.md"), "project"),
    inProject(join(sources.cwd, ".claude/CLAUDE.md"), "project"),
    inProject(join(sources.cwd, "CLAUDE.local.md"), "local"),
    ...ancestors(sources.cwd, sources.root).slice(1)
      .map((folder) => inProject(join(folder, "CLAUDE.md"), "parent")),
    // No clone can have put a file above its own root.
    ...above.map((path): Candidate => ({
      path: relative(cwd, path),
      scope: "parent",
      file: diskFile(path, "user"),
    })),
  ].filter(({ file }) => isFile(file.path));
}

function tidy(text: string): string {
  return text.replace(/\r\n?/g, "\n").replace(/^\n+/, "").trimEnd();
}

/** A file that cannot be read is one that Gemini does not send either. */
function textIfReadable(path: string): string {
  try {
    return tidy(readText(path));
  } catch {
    return "";
  }
}

/** The texts that Gemini loads itself. Teams often link, copy or import `CLAUDE.md` for it. */
function loadedByGemini(workspace: Workspace): string[] {
  const own = [
    ...userMemoryFiles(workspace, "gemini"),
    ...memoryFilesOf(workspace, "gemini"),
  ];
  return own.flatMap((path) => {
    const text = textIfReadable(path);
    const imports = [...text.matchAll(/^@(\S+\.md)[ \t]*$/gm)]
      .map(([, name = ""]) => textIfReadable(resolve(dirname(realPath(path)), name)));
    return [text, ...imports];
  });
}

/**
 * `CLAUDE.md`, `.claude/CLAUDE.md` and `CLAUDE.local.md` in the current directory, then each
 * parent's `CLAUDE.md`. It leaves out what `agent` loads itself, which for Claude is all of them.
 */
export async function loadMemoryFiles(
  context: SystemContext,
  { agent }: Pick<SystemConfig, "agent"> = {},
): Promise<MemoryFile[]> {
  const candidates = agent === "claude" ? [] : memoryCandidates(context.workspace);
  if (candidates.length === 0) return [];
  const allowed = await admitted(candidates.map(({ file }) => file), context);
  const loaded = agent === "gemini" ? loadedByGemini(context.workspace) : [];
  const seen = new Set(["", ...loaded]);
  return candidates.filter(({ file }) => allowed.includes(file)).flatMap(({ file, ...memory }) => {
    const text = tidy(file.read());
    if (seen.has(text)) return [];
    seen.add(text);
    return { ...memory, text };
  });
}
