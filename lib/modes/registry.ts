import type { Access } from "../agents/agent.ts";
import type { Problem } from "../errors.ts";
import type { Context } from "../workspace/context.ts";
import type { SourceFile } from "../workspace/layers.ts";
import type { Workspace } from "../workspace/workspace.ts";

/** A persona: text that follows the agent's system prompt. */
export interface Mode {
  /** The file's name without its ending. */
  id: string;
  /** The name to show. */
  name: string;
  /** When to use it. */
  description: string;
  /** The file that defines it. */
  file: SourceFile;
}

/** What a mode's prompt may know of its session. */
export interface SessionFacts {
  /** The agent's name. */
  agent: string;
  /** The model, where one was chosen. */
  model?: string;
  /** What the agent may do, where that was set. */
  access?: Access;
}

export function listModes(_workspace: Workspace): Promise<{ modes: Mode[]; problems: Problem[] }> {
  return Promise.resolve({ modes: [], problems: [] });
}

export function findMode(_workspace: Workspace, _id: string): Promise<Mode | undefined> {
  return Promise.resolve(undefined);
}

export function renderMode(_mode: Mode, _facts: SessionFacts, _context: Context): Promise<string> {
  throw new Error("Not built yet");
}

export function checkModes(_workspace: Workspace): Promise<Problem[]> {
  return Promise.resolve([]);
}
