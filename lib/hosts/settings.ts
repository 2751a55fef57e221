import { join } from "@std/path";
import { ancestors, isFile, LIMITS, readText, statOf } from "../base/mod.ts";
import type { TrustItem, Workspace } from "../workspace/mod.ts";
import { type Host, hostFolder } from "./integration.ts";
import { hostMemory, userMemory } from "./memory.ts";

/** Those of `names` that exist from the current directory up to the root, less the user's own. */
export function checkoutFiles({ cwd, root, home }: Workspace, names: readonly string[]): string[] {
  return ancestors(cwd, root).filter((folder) => folder !== home)
    .flatMap((folder) => names.map((name) => join(folder, name))).filter(isFile);
}

/** A settings file as its CLI decodes it. One that cannot be read, or is huge, is `undefined`. */
export function readSettingsText(path: string): string | undefined {
  try {
    const { isFile, size } = Deno.statSync(path);
    return isFile && size <= LIMITS.promptFileBytes ? Deno.readTextFileSync(path) : undefined;
  } catch {
    return undefined;
  }
}

/** A settings file as something to approve. */
export function settingsItem(path: string, summary: string): TrustItem {
  const content = readSettingsText(path) ?? `unreadable since ${statOf(path)?.mtime?.getTime()}`;
  return { path, summary, content };
}

/** The variables that name a model, or say which one an alias stands for. */
const MODEL_VARIABLES: Record<Host, RegExp> = {
  claude: /^ANTHROPIC_\w*MODEL$/,
  gemini: /^GEMINI_MODEL$/,
};

/** What a CLI adds to a request by itself: its memory files, and the model that its settings choose. */
export function ambientOf(workspace: Workspace, host: Host): unknown {
  const settings = [hostFolder(workspace, host), join(workspace.root, `.${host}`)].flatMap((
    folder,
  ) => folder ? ["settings.json", "settings.local.json"].map((name) => join(folder, name)) : []);
  return [
    [...userMemory(workspace, host), ...hostMemory(workspace, host)].map(({ read }) => read()),
    settings.filter(isFile).flatMap((path) =>
      readText(path).match(/"model"\s*:\s*("[^"]*"|\{[^}]*)/g) ?? []
    ),
    Object.entries(workspace.env).filter(([name]) => MODEL_VARIABLES[host].test(name)).sort(),
  ];
}
