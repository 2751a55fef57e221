// Every place that prompt-run reads definitions from, in the order in which it looks.
import { join } from "@std/path";
import { ancestors, isDirectory, isInside } from "../base/mod.ts";
import type { Origin } from "./layers.ts";
import { belongsToStranger, claudeFolder, geminiFolder, type Workspace } from "./workspace.ts";

/** How the prompts of a folder are named and written. */
export type FolderLayout = "commands" | "skills" | "toml" | "library" | "workflows";

/** What a folder holds. A `tree` is laid out like `prompts/`: config, modes, includes and so on. */
export type Holding = FolderLayout | "tree" | "providers" | "subagents";

/** One place to look in. A built-in one's path is below `prompts/`. */
export interface Root<Holds extends Holding = Holding> {
  path: string;
  origin: Origin;
  holds: Holds;
}

type Base = "upward" | "project" | "claude" | "gemini" | "home" | "built-in";

/** A new place for prompts goes after the built-in ones, so that no name changes its meaning. */
const ROOTS: readonly [Holding, Base, ...folders: string[]][] = [
  ["commands", "upward", ".claude/commands"],
  ["commands", "claude", "commands"],
  ["commands", "upward", "prompts/commands"],
  ["skills", "project", ".claude/skills"],
  ["toml", "project", ".gemini/commands"],
  ["library", "project", ".swissarmyhammer/prompts"],
  ["skills", "claude", "skills"],
  ["toml", "gemini", "commands"],
  ["library", "home", ".swissarmyhammer/prompts"],
  ["commands", "home", ".prompt-run/commands"],
  ["workflows", "project", "prompts/workflows"],
  ["workflows", "project", ".swissarmyhammer/workflows"],
  ["workflows", "home", ".prompt-run/workflows", ".swissarmyhammer/workflows"],
  ["commands", "built-in", "commands"],
  ["workflows", "built-in", "workflows"],
  ["tree", "project", "prompts", ".swissarmyhammer", ".swissarmyhammer/prompts"],
  ["tree", "home", ".prompt-run", ".swissarmyhammer", ".swissarmyhammer/prompts"],
  ["providers", "project", ".prompt-run/providers"],
  ["providers", "home", ".prompt-run/providers"],
  ["subagents", "project", ".claude/agents"],
  ["subagents", "claude", "agents"],
];

/** The places that hold one of these, strongest first, whether they exist or not. */
export function rootsOf<Holds extends Holding>(
  workspace: Workspace,
  ...wanted: Holds[]
): Root<Holds>[] {
  const { home, root, sources } = workspace;
  const project = ancestors(sources.cwd, sources.root);
  const bases: Record<Base, [Origin, ...(string | undefined)[]]> = {
    "upward": ["project", ...project, ...ancestors(root).slice(1)],
    "project": ["project", ...project],
    "claude": ["user", claudeFolder(workspace)],
    "gemini": ["user", geminiFolder(workspace)],
    "home": ["user", home],
    "built-in": ["built-in", "."],
  };
  const roots = new Map<string, Root<Holds>>();
  for (const [holding, base, ...folders] of ROOTS) {
    const holds = wanted.find((each) => each === holding);
    if (holds === undefined) continue;
    const [origin, ...starts] = bases[base];
    for (
      const path of starts.flatMap((start) => start ? folders.map((name) => join(start, name)) : [])
    ) {
      // The walk upward can pass through home, whose folders stay the user's.
      if (origin === "user" || !roots.has(path)) roots.set(path, { path, origin, holds });
    }
  }
  return [...roots.values()];
}

/** Every place where prompts and workflows are looked for. */
export function searchOrder(workspace: Workspace): Root<FolderLayout>[] {
  return rootsOf(workspace, "commands", "skills", "toml", "library", "workflows");
}

/** Whether a folder exists and, above the project, was not planted by another user. */
export function isSearchable({ sources }: Workspace, { path, origin }: Root): boolean {
  if (origin === "built-in") return true;
  if (!isDirectory(path)) return false;
  if (origin === "user" || isInside(sources.root, path)) return true;
  return !belongsToStranger(path) && !belongsToStranger(join(path, ".."));
}
