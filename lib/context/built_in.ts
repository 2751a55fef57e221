interface BuiltIn {
  /** The variables that it gives. */
  variables: string[];
  /** The given names that it reads. */
  inputs: string[];
}

/** The built-in providers. */
export const BUILT_IN: ReadonlyMap<string, BuiltIn> = new Map<string, BuiltIn>([
  ["git_diff", { variables: ["diff"], inputs: ["branch", "base_branch"] }],
  ["cwd", { variables: ["path", "basename"], inputs: [] }],
  ["clipboard", { variables: ["clip"], inputs: [] }],
  ["workspace_memory", { variables: ["memory"], inputs: [] }],
  ["session_history", { variables: ["history"], inputs: ["transcript"] }],
]);

/** The given names that these providers read, such as `branch`. */
export function providerInputs(names: readonly string[]): string[] {
  return names.flatMap((name) => BUILT_IN.get(name)?.inputs ?? []);
}
