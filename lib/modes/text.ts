import { messageOf, PromptRunError } from "../base/mod.ts";
import {
  readArgumentSpecs,
  readDocument,
  readHeader,
  toBoolean,
  variableKey,
} from "../prompt/mod.ts";
import type { Access } from "../trust/mod.ts";
import { type SourceFile, tryFindPrompt, type Workspace } from "../workspace/mod.ts";
import type { Mode } from "./mode.ts";

/** What a mode's prompt may know of its session. */
export interface SessionFacts {
  /** The agent's name. */
  agent: string;
  /** The model, where one was chosen. */
  model?: string;
  /** What the agent may do, where that was set. */
  access?: Access;
}

/** The file that holds a mode's text: a partial or a command that it names, or else its own. */
export async function sourceOf(mode: Mode, workspace: Workspace): Promise<SourceFile> {
  if (mode.prompt === undefined) return mode.file;
  const { name, line } = mode.prompt;
  const { findPartial } = await import("../prompt/liquid.ts");
  try {
    return findPartial(workspace, name);
  } catch (error) {
    const command = tryFindPrompt(workspace, name);
    if (command?.kind === "command") return command;
    const message = `Cannot use the prompt of the mode "${mode.id}": ${messageOf(error)}`;
    throw new PromptRunError("prompt", message, {
      path: mode.file.path,
      line,
      hint: 'Name a file below prompts/, such as ".system/planner", or a command.',
    });
  }
}

function variablesOf(mode: Mode, facts: SessionFacts, workspace: Workspace): object {
  const now = new Date();
  const local = new Date(now.getTime() - now.getTimezoneOffset() * 60_000);
  return {
    working_directory: workspace.cwd,
    project_root: workspace.root,
    is_git_repo: workspace.gitRoot !== undefined,
    platform: Deno.build.os,
    date: local.toISOString().slice(0, 10),
    mode: mode.id,
    agent: facts.agent,
    model: facts.model,
    access: facts.access,
  };
}

/** The text of a mode, read from `source`. Its own body is Liquid only in a `.liquid` file. */
export async function textOfMode(
  mode: Mode,
  source: SourceFile,
  facts: SessionFacts,
  workspace: Workspace,
): Promise<string> {
  const { path } = source;
  if (!mode.prompt && !path.endsWith(".liquid")) return readHeader(source).body.trim();
  const { header } = await readDocument(source);
  const defaults = readArgumentSpecs(header, path).map((spec) => [
    variableKey(spec.name),
    spec.type === "boolean" ? toBoolean(spec.default) : spec.default,
  ]);
  const variables = { ...Object.fromEntries(defaults), ...variablesOf(mode, facts, workspace) };
  const { renderLiquid } = await import("../prompt/liquid.ts");
  const text = await renderLiquid(header.body, variables, {
    workspace,
    path,
    line: header.bodyLine,
  });
  if (text.trim() !== "") return text.trim();
  throw new PromptRunError("prompt", `The text of the mode "${mode.id}" is empty`, {
    path,
    line: header.bodyLine,
    hint: "Write the system prompt here.",
  });
}
