import { join } from "@std/path";
import type { Turn } from "../../lib/workspace/context.ts";
import { filesBelow } from "../../lib/workspace/files.ts";
import type { Project } from "../support/project.ts";

/** Turns that alternate, starting with the user's. */
export function said(...texts: string[]): Turn[] {
  return texts.map((text, index) => ({ role: index % 2 === 0 ? "user" : "assistant", text }));
}

export function storedFiles(project: Project): string[] {
  const store = join(project.home, ".local/state/prompt-run/history");
  return filesBelow(store).map((path) => join(store, path));
}

export function backdate(path: string, ms: number): void {
  const then = new Date(Date.now() - ms);
  Deno.utimeSync(path, then, then);
}

export function jsonLines(...records: unknown[]): string {
  return records.map((record) => `${JSON.stringify(record)}\n`).join("");
}
