import { type PromptRunError, toPromptRunError } from "../base/mod.ts";
import { listPrompts, type Origin, type PromptLocation, type Workspace } from "../workspace/mod.ts";
import type { ArgumentSpec } from "./header/arguments.ts";
import { loadPrompt } from "./prompt.ts";

/** What a list, a help page or a protocol tells of a prompt or a workflow. */
export interface PromptSummary {
  /** The name that it runs under. */
  name: string;
  /** Which of the two it is. */
  kind: "command" | "workflow";
  /** What it does, on one line. */
  description: string;
  /** Its file. */
  path: string;
  /** Whose file that is. */
  origin: Origin;
  /** The arguments that it declares. */
  args: ArgumentSpec[];
  /** What to type after its name. */
  argumentHint?: string;
  /** Whether a model may call it. */
  modelMayInvoke: boolean;
  /** Whether a person may. */
  userMayInvoke: boolean;
  /** Why it cannot be read, if it cannot. */
  error?: PromptRunError;
}

/** Describes one file. One that cannot be read still has a summary, with its error. */
export async function summarize(location: PromptLocation): Promise<PromptSummary> {
  const { name, kind, path, origin } = location;
  try {
    const { description, metadata } = await loadPrompt(location);
    const { args, argumentHint, modelMayInvoke, userMayInvoke } = metadata;
    return {
      name,
      kind,
      description,
      path,
      origin,
      args,
      argumentHint,
      modelMayInvoke,
      userMayInvoke,
    };
  } catch (thrown) {
    const error = toPromptRunError(thrown);
    const description = `(broken) ${error.message}`;
    return {
      name,
      kind,
      description,
      path,
      origin,
      args: [],
      modelMayInvoke: false,
      userMayInvoke: true,
      error,
    };
  }
}

/** Describes every prompt and workflow that a name resolves to, sorted by name. */
export async function summarizePrompts(workspace: Workspace): Promise<PromptSummary[]> {
  const summaries = [];
  for (const location of listPrompts(workspace)) summaries.push(await summarize(location));
  return summaries;
}

/** What a host shows after a command's name, while the user has yet to type its arguments. */
export function argumentHintOf({ argumentHint, args }: PromptSummary): string {
  return argumentHint || args.map(({ name, required }) => required ? `${name}=…` : `[${name}=…]`)
    .join(" ");
}
