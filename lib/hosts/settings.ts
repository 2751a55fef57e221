import { join } from "@std/path";
import { ancestors, isFile, LIMITS, statOf } from "../base/mod.ts";
import type { TrustItem, Workspace } from "../workspace/mod.ts";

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
