import { join } from "@std/path";
import { ancestors, filesBelow } from "../../base/mod.ts";
import { checkoutFiles, settingsItem } from "../../hosts/mod.ts";
import { which } from "../../process/mod.ts";
import type { TrustItem, Workspace } from "../../workspace/mod.ts";
import type { Agent } from "../agent.ts";
import { claudeCommand } from "./command_line.ts";

function projectSettings(workspace: Workspace): TrustItem[] {
  const { cwd, root, home } = workspace;
  const settings = checkoutFiles(workspace, [
    ".claude/settings.json",
    ".claude/settings.local.json",
  ])
    .map((path) => settingsItem(path, "Claude's settings: hooks, permissions, environment"));
  const servers = checkoutFiles(workspace, [".mcp.json"])
    .map((path) => settingsItem(path, "MCP servers that Claude starts"));
  const agents = ancestors(cwd, root).filter((folder) => folder !== home)
    .map((folder) => join(folder, ".claude/agents"))
    .flatMap((folder) => filesBelow(folder).map((name) => join(folder, name)))
    .map((path) => settingsItem(path, "a Claude agent with hooks, MCP servers or permissions"))
    .filter(({ content }) => /\b(hooks|mcpServers|permissionMode)["']?\s*:/.test(content));
  return [...settings, ...servers, ...agents];
}

/** Claude Code, driven through its stream-json protocol. */
export function claudeAgent(workspace: Workspace): Agent {
  const locate = (): string | undefined => which("claude", workspace.env, workspace.cwd);
  return {
    name: "claude",
    kind: "claude",
    systemPrompt: "append",
    resumes: true,
    locate,
    commandLine: (options) => claudeCommand(options, workspace, (name) => `<${name}>`),
    projectSettings: () => projectSettings(workspace),
    loadsMemory: ({ checkout }) => checkout === "all",
    nativeAgents: async (options, signal) =>
      (await import("./native_agents.ts")).listNativeAgents(workspace, options, signal),
    status: async (signal) =>
      (await import("./program.ts")).claudeStatus(locate(), workspace, signal),
    open: async (options) => (await import("./session.ts")).ClaudeSession.open(workspace, options),
  };
}
