import { EMBEDDED, type SourceFile } from "../workspace/mod.ts";

/** The access levels, narrowest first. */
export const ACCESS_LEVELS = ["none", "read", "edit", "all"] as const;

/** What an agent may do: only answer, read the project, also write in it, or also run commands. */
export type Access = typeof ACCESS_LEVELS[number];

/** Whether what the file asks for needs the user's approval. A copy of a built-in does not. */
export function needsTrust(file: SourceFile): boolean {
  if (file.origin !== "project") return false;
  return !Object.values(EMBEDDED).includes(file.read().replaceAll("\r\n", "\n"));
}
