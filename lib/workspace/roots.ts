import { join } from "@std/path";
import { ancestors, isDirectory, isInside } from "../base/mod.ts";
import type { Origin } from "./layers.ts";
import { belongsToStranger, claudeFolder, geminiFolder, type Workspace } from "./workspace.ts";

/** How the files of a folder are named and written. */
export type FolderLayout = "commands" | "skills" | "toml" | "library" | "workflows";

/** One place where prompts are looked for. A built-in folder's path is below `prompts/`. */
export interface PromptFolder {
  path: string;
  origin: Origin;
  layout: FolderLayout;
}

/** The file endings of each layout, in order of preference. */
export const ENDINGS: Record<FolderLayout, readonly string[]> = {
  commands: [".md", ".md.liquid", ".liquid"],
  skills: ["/SKILL.md"],
  toml: [".toml"],
  library: [".md", ".md.liquid", ".liquid", ".markdown"],
  workflows: [".md"],
};

/** Every place where prompts are looked for, in order, whether it exists or not. */
export function searchOrder(workspace: Workspace): PromptFolder[] {
  const { home, root, sources } = workspace;
  const inProject = ancestors(sources.cwd, sources.root);
  const upward = [...inProject, ...ancestors(root).slice(1)];
  const under =
    (bases: (string | undefined)[], origin: Origin) =>
    (name: string, layout: FolderLayout): PromptFolder[] =>
      bases.flatMap((base) => base === undefined ? [] : { path: join(base, name), origin, layout });
  const [parents, project] = [under(upward, "project"), under(inProject, "project")];
  const [claude, gemini] = [claudeFolder(workspace), geminiFolder(workspace)];
  const user = under([home], "user");
  const folders: PromptFolder[] = [
    ...parents(".claude/commands", "commands"),
    ...under([claude], "user")("commands", "commands"),
    ...parents("prompts/commands", "commands"),
    ...project(".claude/skills", "skills"),
    ...project(".gemini/commands", "toml"),
    ...project(".swissarmyhammer/prompts", "library"),
    ...under([claude], "user")("skills", "skills"),
    ...under([gemini], "user")("commands", "toml"),
    ...user(".swissarmyhammer/prompts", "library"),
    ...user(".prompt-run/commands", "commands"),
    ...project("prompts/workflows", "workflows"),
    ...project(".swissarmyhammer/workflows", "workflows"),
    ...user(".prompt-run/workflows", "workflows"),
    ...user(".swissarmyhammer/workflows", "workflows"),
    { path: "commands", origin: "built-in", layout: "commands" },
    { path: "workflows", origin: "built-in", layout: "workflows" },
  ];
  // The walk upward can pass through home, whose folders stay the user's.
  const users = new Set(folders.filter(({ origin }) => origin === "user").map(({ path }) => path));
  return folders
    .filter(({ path }, index) => folders.findIndex((other) => other.path === path) === index)
    .map((folder) => users.has(folder.path) ? { ...folder, origin: "user" } : folder);
}

/** Whether a folder exists and, above the project, was not planted by another user. */
export function isSearchable({ sources }: Workspace, { path, origin }: PromptFolder): boolean {
  if (origin === "built-in") return true;
  if (!isDirectory(path)) return false;
  if (origin === "user" || isInside(sources.root, path)) return true;
  return !belongsToStranger(path) && !belongsToStranger(join(path, ".."));
}
