import { join } from "@std/path";
import {
  ancestors,
  filesBelow,
  isInside,
  parseJson,
  PromptRunError,
  realPath,
  recordOf,
  recordsOf,
  stringOf,
} from "../../base/mod.ts";
import { readHeader } from "../../prompt/mod.ts";
import { diskFile, type Workspace } from "../../workspace/mod.ts";
import type { SessionOptions } from "../agent.ts";
import { askProgram } from "../program.ts";
import { Scratch } from "../scratch.ts";
import { checkoutFlags, STREAM_FLAGS } from "./command_line.ts";
import { claudeSpec } from "./program.ts";

/** The part of an agent's file that can only instruct the model or narrow its tools. */
export interface AgentDefinition {
  description: string;
  prompt: string;
  model?: string;
  tools?: string[];
  disallowedTools?: string[];
}

function listOf(value: unknown): string[] | undefined {
  if (value === undefined || value === "") return undefined;
  return [value].flat().flatMap((item) => stringOf(item).match(/[^\s,()]+(\([^)]*\))?/g) ?? []);
}

function readDefinition(path: string): [string, AgentDefinition] | undefined {
  try {
    const { values, body } = readHeader(diskFile(path, "project"));
    const [name, description, prompt] = [stringOf(values.name), stringOf(values.description), body];
    if ([name, description, prompt].some((text) => text.trim() === "")) return undefined;
    return [name, {
      description,
      prompt: prompt.trim(),
      model: stringOf(values.model) || undefined,
      tools: listOf(values.tools),
      disallowedTools: listOf(values.disallowedtools),
    }];
  } catch (error) {
    // Claude, too, passes over a file that it cannot read.
    if (error instanceof PromptRunError) return undefined;
    throw error;
  }
}

/** The project's agents without their hooks, MCP servers and permission modes. The nearest wins. */
export function projectAgents({ sources, home }: Workspace): Map<string, AgentDefinition> {
  const paths = ancestors(sources.cwd, sources.root).reverse().filter((folder) => folder !== home)
    .map((folder) => join(folder, ".claude/agents"))
    .flatMap((folder) => filesBelow(folder).map((name) => join(folder, name)))
    .filter((path) => path.endsWith(".md") && isInside(realPath(sources.root), realPath(path)));
  return new Map(paths.map(readDefinition).filter((entry) => entry !== undefined));
}

/** Claude's built-in agents, the user's and the project's. */
export async function listNativeAgents(
  workspace: Workspace,
  options: SessionOptions,
  signal: AbortSignal,
): Promise<{ name: string; description: string }[]> {
  const command = [
    "claude",
    ...STREAM_FLAGS,
    ...checkoutFlags(options),
    "--strict-mcp-config",
    "--no-session-persistence",
    "--settings",
    '{"disableAllHooks":true}',
  ];
  const request = { type: "control_request", request_id: "1", request: { subtype: "initialize" } };
  const scratch = new Scratch(workspace);
  const spec = claudeSpec(command, workspace, scratch);
  const output = await askProgram(spec, signal, `${JSON.stringify(request)}\n`)
    .finally(() => scratch.remove());
  const reply = recordsOf(output?.stdout.split("\n").map(parseJson))
    .find(({ type }) => type === "control_response");
  const listed = recordsOf(recordOf(recordOf(reply?.response).response).agents);
  const agents = new Map(
    listed.map((agent) => [stringOf(agent.name), stringOf(agent.description)]),
  );
  for (const [name, { description }] of projectAgents(workspace)) agents.set(name, description);
  return [...agents].map(([name, description]) => ({ name, description }));
}
