import { join } from "@std/path";
import { ancestors, filesBelow, isFile, isInside, readText, realPath } from "../base/mod.ts";
import {
  belongsToStranger,
  claudeFolder,
  geminiFolder,
  type TrustItem,
  type Workspace,
} from "../workspace/mod.ts";

/** The user's own memory files, which a CLI loads wherever it runs. */
export function userMemoryFiles(workspace: Workspace, cli: "claude" | "gemini"): string[] {
  const folder = cli === "claude" ? claudeFolder(workspace) : geminiFolder(workspace);
  if (folder === undefined) return [];
  const paths = cli === "claude"
    ? [join(folder, "CLAUDE.md"), ...rulesIn(folder)]
    : geminiNames(workspace).map((name) => join(folder, name));
  return paths.filter(isFile);
}

/** `GEMINI.md`, and the names under `context.fileName` in the user's settings. */
function geminiNames(workspace: Workspace): string[] {
  const folder = geminiFolder(workspace);
  const path = folder && join(folder, "settings.json");
  // A pattern spares every run the loading of a parser for JSON with comments.
  const settings = path && isFile(path) ? readText(path).replace(/^\s*\/\/.*/gm, "") : "";
  const value = /"fileName"\s*:\s*(\[[^\]]*\]|"[^"]*")/.exec(settings)?.[1] ?? "";
  const names = [...value.matchAll(/"([^"]+)"/g)].map(([, name = ""]) => name);
  return [...new Set([...names, "GEMINI.md"])];
}

function rulesIn(claude: string): string[] {
  const folder = join(claude, "rules");
  return filesBelow(folder).filter((name) => name.endsWith(".md")).map((name) =>
    join(folder, name)
  );
}

/** The memory files around the current directory that a CLI would load itself, outermost first. */
export function memoryFilesOf(workspace: Workspace, cli: "claude" | "gemini"): string[] {
  const { root, sources } = workspace;
  const inProject = ancestors(sources.cwd, sources.root).reverse();
  if (cli === "gemini") {
    const names = geminiNames(workspace);
    return inProject.flatMap((folder) => names.map((name) => join(folder, name))).filter(isFile);
  }
  const folders = [...ancestors(root).slice(1).reverse(), ...inProject];
  const users = userMemoryFiles(workspace, cli);
  const usable = (path: string): boolean =>
    isFile(path) && !users.includes(path) &&
    (isInside(sources.root, path) || !belongsToStranger(path));
  const files = folders.flatMap((folder) => [
    join(folder, "CLAUDE.md"),
    join(folder, ".claude/CLAUDE.md"),
    ...rulesIn(join(folder, ".claude")),
    join(folder, "CLAUDE.local.md"),
  ]).filter(usable);
  if (files.some((path) => path.endsWith("CLAUDE.md"))) return files;
  return [...folders.map((folder) => join(folder, "AGENTS.md")).filter(usable), ...files];
}

const NAMES = ["CLAUDE.md", "GEMINI.md"];

export function nearestMemoryFile({ sources, root }: Workspace): string | undefined {
  const filesIn = (folder: string): string[] => NAMES.map((name) => join(folder, name));
  return ancestors(sources.cwd, sources.root).flatMap(filesIn).find(isFile) ??
    ancestors(root).slice(1).flatMap(filesIn).find((path) =>
      isFile(path) && !belongsToStranger(path)
    );
}

/** What the nearest memory file needs approved: a link of the project's that leads out of it. */
export function memoryTrustItems(workspace: Workspace): TrustItem[] {
  const path = nearestMemoryFile(workspace);
  if (path === undefined || !isInside(workspace.sources.root, path)) return [];
  const real = realPath(path);
  if (isInside(workspace.sources.root, real)) return [];
  return [{ path, summary: `reads ${real}, outside the project`, content: real }];
}
