import { relative } from "@std/path";
import type { Workspace } from "../../workspace/mod.ts";
import type { SessionOptions } from "../agent.ts";
import { isSealed } from "../tools.ts";
import type { Route } from "./placement.ts";

/** The command for a session, less the flags that deliver a message. */
export function geminiCommand(
  { protocol, placement }: Route,
  { model, access }: SessionOptions,
  { cwd, root }: Workspace,
  policies: readonly string[],
): string[] {
  const command = [
    "gemini",
    ...protocol === "acp" ? ["--acp"] : ["--output-format", "stream-json"],
  ];
  // One word, so that a value which starts with a dash is never read as a flag.
  if (model !== undefined) command.push(`--model=${model}`);
  if (placement === "guarded" || placement === "outside") command.push("--skip-trust");
  // Not `auto_edit`, which also opens the network. The policy allows the writes.
  if (access !== undefined) command.push("--approval-mode", access === "all" ? "yolo" : "default");
  command.push(...policies.flatMap((path) => ["--policy", path]));
  if (isSealed(access)) command.push("--allowed-mcp-server-names", "none");
  if (placement === "outside") command.push("--extensions", "none");
  else if (access !== undefined && cwd !== root) {
    // Relative, since Gemini would split a path at its commas.
    command.push("--include-directories", relative(cwd, root));
  }
  return command;
}
