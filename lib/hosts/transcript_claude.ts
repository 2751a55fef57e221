import { join } from "@std/path";
import { entriesOf, isFile, isRecord } from "../base/mod.ts";
import { claudeFolder, type Turn, type Workspace } from "../workspace/mod.ts";
import { joinTurns, readRecords, textsOf, type TranscriptRecord } from "./transcript_file.ts";

const ADDED_BY_CLI =
  /^\s*(<(system-reminder|local-command-\w+|task-notification|ide_\w+)>|\[Request interrupted by user)/;

/** The transcript of the Claude Code session that started this process, if one did. */
export function findClaudeTranscript(workspace: Workspace): string | undefined {
  const id = workspace.env.CLAUDE_CODE_SESSION_ID ?? "";
  const folder = claudeFolder(workspace);
  if (folder === undefined || !/^[\w-]+$/.test(id)) return undefined;
  // It is filed under the directory where the session began, which need not be ours.
  const projects = join(folder, "projects");
  return entriesOf(projects).map(({ name }) => join(projects, name, `${id}.jsonl`)).find(isFile);
}

/** The records that lead to the last one. A rewind leaves the others behind in the file. */
function liveBranch(records: readonly TranscriptRecord[]): TranscriptRecord[] {
  const places = new Map(records.map(({ uuid }, index) => [uuid, index]));
  const branch = [];
  let index = records.length - 1;
  for (let record = records[index]; record; record = records[index]) {
    branch.push(record);
    const parent = record.parentUuid ?? record.logicalParentUuid;
    index = Math.min(index - 1, (parent ? places.get(parent) : undefined) ?? index);
  }
  return branch.reverse();
}

function tagged(text: string, tag: string): string {
  const [start, end] = [text.indexOf(`<${tag}>`), text.lastIndexOf(`</${tag}>`)];
  return start === -1 || end === -1 ? "" : text.slice(start + tag.length + 2, end);
}

/** A slash command is stored as tags. */
function asTyped(text: string): string {
  if (!/^<command-(name|message)>/.test(text)) return text;
  return `${tagged(text, "command-name")} ${tagged(text, "command-args")}`.trim();
}

function turnOf({ type, message, isMeta, isCompactSummary }: TranscriptRecord): Turn[] {
  if (!isRecord(message) || isMeta || isCompactSummary || message.model === "<synthetic>") {
    return [];
  }
  const texts = textsOf(message.content);
  if (type === "assistant") return [{ role: "assistant", text: texts.join("\n\n") }];
  if (type !== "user") return [];
  const typed = texts.filter((text) => !ADDED_BY_CLI.test(text)).map(asTyped);
  return [{ role: "user", text: typed.join("\n") }];
}

/** What was said in a session that Claude Code stored, less tool calls and rewound turns. */
export function readClaudeTranscript(path: string): Turn[] {
  const records = readRecords(path)
    .filter((record) => !record.isSidechain && ("uuid" in record || "message" in record));
  return joinTurns(liveBranch(records).flatMap(turnOf));
}
