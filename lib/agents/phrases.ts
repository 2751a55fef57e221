import { builtInFile } from "../workspace/mod.ts";

/** One of the few fixed lines that a backend adds around a user's text. */
export function phrase(name: "lead-in" | "follow" | "transcript"): string {
  return builtInFile(`agents/${name}.md`)?.read().trim() ?? "";
}
