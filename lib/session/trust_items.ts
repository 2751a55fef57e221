import { isEffect, type Piece, type Prompt } from "../prompt/mod.ts";
import { needsTrust } from "../trust/mod.ts";
import type { Config, SourceFile, TrustItem } from "../workspace/mod.ts";

/** The inline commands of a project's file. Its prose may change without a new approval. */
export function shellTrustItem({ file, template }: Piece): TrustItem | undefined {
  const commands = template?.segments.filter(isEffect).filter(({ type }) => type === "shell") ?? [];
  if (commands.length === 0 || !needsTrust(file)) return undefined;
  const written = commands.map(({ raw }) => raw);
  // A variable's default stands elsewhere in the file, and decides as much as the command does.
  const takesVariables = commands.some(({ parts }) =>
    parts.some((part) => typeof part !== "string" && part.type === "variable")
  );
  return {
    path: file.path,
    summary: `runs ${written.join("\n")}`,
    content: JSON.stringify(takesVariables ? [...written, file.read()] : written),
  };
}

/**
 * The wide access that a prompt asks for, where the project wrote it or its workflow `via` reaches
 * it. The whole file counts, since its words direct what the agent does with that access.
 */
export function accessTrustItem(prompt: Prompt, via?: SourceFile): TrustItem | undefined {
  const { file, name, metadata: { access, allowedTools } } = prompt;
  const grants = [
    access === "edit" && "write files",
    access === "all" && "write files and run commands",
    access !== "none" && allowedTools.length > 0 && `use ${allowedTools.join(", ")}`,
  ].filter(Boolean).join(", and ");
  if (grants === "") return undefined;
  if (needsTrust(file)) {
    return { path: file.path, summary: `lets the agent ${grants}`, content: file.read() };
  }
  if (via === undefined) return undefined;
  const summary = `runs ${name}, which lets the agent ${grants}`;
  return { path: via.path, summary, content: `${summary}\n${via.read()}` };
}

/** An agent's `command`, where the project's config names it. */
export function commandTrustItem(agent: string, config: Config): TrustItem | undefined {
  const { command } = config.agents.get(agent) ?? {};
  if (command?.file.origin !== "project") return undefined;
  const content = JSON.stringify([agent, command.argv]);
  return {
    path: command.file.path,
    summary: `starts the agent "${agent}" as ${JSON.stringify(command.argv)}`,
    content,
  };
}
