import { ancestors, isFile, statOf } from "../workspace/files.ts";
import { LIMITS } from "../limits.ts";
import type { TrustItem } from "../workspace/context.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { join } from "@std/path";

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
