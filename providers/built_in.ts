import { variableKey } from "../lib/prompt/mod.ts";
import type { Provider } from "./mod.ts";

interface BuiltIn {
  /** The variables that it gives. */
  variables: string[];
  /** The given names that it reads. */
  inputs?: string[];
  load(): Promise<{ provider: Provider }>;
}

/** The built-in providers. Each is loaded only when a prompt lists it. */
export const BUILT_IN: ReadonlyMap<string, BuiltIn> = new Map<string, BuiltIn>([
  ["git_diff", {
    variables: ["diff"],
    inputs: ["branch", "base_branch"],
    load: () => import("./git_diff.ts"),
  }],
  ["cwd", { variables: ["path", "basename"], load: () => import("./cwd.ts") }],
  ["clipboard", { variables: ["clip"], load: () => import("./clipboard.ts") }],
  ["workspace_memory", {
    variables: ["memory"],
    load: () => import("./workspace_memory.ts"),
  }],
  ["session_history", {
    variables: ["history"],
    inputs: ["transcript"],
    load: () => import("./session_history.ts"),
  }],
]);

/** The given names that these providers read, such as `branch`. */
export function providerInputs(names: readonly string[]): string[] {
  return names.flatMap((name) => BUILT_IN.get(variableKey(name))?.inputs ?? []);
}
