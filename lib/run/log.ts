// The log of runs: a line for each, in a file for each project and month. It holds no prompt, diff or answer.

import { dirname, join } from "@std/path";
import type { Usage } from "../agents/mod.ts";
import {
  AgentError,
  appendLine,
  entriesOf,
  isDirectory,
  MIB,
  parseJson,
  PromptRunError,
  readText,
  recordOf,
  remove,
  shortHash,
  statOf,
} from "../base/mod.ts";
import { blocks, type Finding, findingsJson } from "../review/mod.ts";
import { projectIdentity, stateFolder, type Workspace } from "../workspace/mod.ts";
import type { RunResult } from "./result.ts";

/** One run. */
export interface LogEntry {
  id: string;
  time: string;
  project: string;
  prompt: string;
  /** A hash of the prompt's files. */
  version: string | null;
  agent: string | null;
  model: string | null;
  usage: Usage | null;
  verdict: "pass" | "fail" | null;
  findings: Omit<Finding, "code">[];
  error: string | null;
  duration_ms: number;
  cached: boolean;
  /** Why no model judged it: `outage`, or the variable that skipped a hook. */
  skipped?: string;
  advisory?: boolean;
}

/** Each line says this as `v`, since `version` is the prompt's. */
const FORMAT_VERSION = 1;
const LOG_BOUNDS = { months: 12, fileBytes: 64 * MIB, findings: 50, characters: 400 } as const;
const LOG_FILE = /^\d{4}-\d\d(\.full)?\.jsonl$/;

function logFolder(workspace: Workspace): string | undefined {
  const state = stateFolder(workspace);
  return state && join(state, "log", shortHash(projectIdentity(workspace)));
}

/** Deletes every project's months that are past the bound. */
function prune(store: string): void {
  const now = new Date();
  const oldest = new Date(Date.UTC(now.getUTCFullYear(), now.getUTCMonth() - LOG_BOUNDS.months))
    .toISOString().slice(0, 7);
  for (const folder of entriesOf(store).map(({ name }) => join(store, name))) {
    const files = entriesOf(folder);
    const old = files.filter(({ name }) => LOG_FILE.test(name) && name < oldest);
    for (const { name } of old) remove(old.length === files.length ? folder : join(folder, name));
  }
}

function append(path: string, line: string): void {
  const size = appendLine(path, line);
  if (size === 0) prune(dirname(dirname(path)));
  if (size > LOG_BOUNDS.fileBytes && (statOf(path)?.size ?? 0) > size) {
    Deno.renameSync(path, path.replace(/jsonl$/, "full.jsonl"));
  }
}

/** An agent's own words can quote the prompt or the answer, so only what leads them is kept. */
function causeOf(error: PromptRunError): string {
  const lead = error.message.split(/: |\n/)[0]?.slice(0, LOG_BOUNDS.characters);
  return `${error instanceof AgentError ? error.reason : error.kind}: ${lead}`;
}

/** Adds a run to the log. That never fails the run. */
export function logRun(
  id: string,
  result: RunResult,
  workspace: Workspace,
  skipped: string | undefined = result.skipped,
): void {
  const { facts, agent, model, usage, verdict, error, cached, advisory } = result;
  const worstFirst = result.findings.toSorted((a, b) => Number(blocks(b)) - Number(blocks(a)));
  const entry: LogEntry = {
    id: id.slice(0, 8),
    time: new Date().toISOString(),
    project: workspace.root,
    prompt: facts?.name ?? "",
    version: facts?.version ?? null,
    agent,
    model,
    usage,
    verdict,
    findings: findingsJson(worstFirst.slice(0, LOG_BOUNDS.findings))
      .map((finding) => ({ ...finding, message: finding.message.slice(0, LOG_BOUNDS.characters) })),
    error: error ? causeOf(error) : null,
    duration_ms: Math.round(result.durationMs),
    cached,
    skipped,
    advisory,
  };
  try {
    const folder = logFolder(workspace);
    if (folder) {
      append(
        join(folder, `${entry.time.slice(0, 7)}.jsonl`),
        JSON.stringify({ v: FORMAT_VERSION, ...entry }),
      );
    }
  } catch {
    // --doctor tells of a state folder that cannot be written.
  }
}

/** The entry on a line. One that is damaged or from a newer release is none. */
export function entryOn(line: string): LogEntry | undefined {
  const entry = recordOf(parseJson(line));
  const isSound = entry.v === FORMAT_VERSION && typeof entry.id === "string" &&
    typeof entry.time === "string" &&
    typeof entry.prompt === "string" && typeof entry.duration_ms === "number" &&
    Array.isArray(entry.findings) &&
    entry.findings.every((finding) =>
      ["id", "path", "severity", "message"].every((key) =>
        typeof recordOf(finding)[key] === "string"
      )
    );
  return isSound ? entry as unknown as LogEntry : undefined;
}

/** The project's runs since an ISO time, newest first. */
export function* loggedRuns(workspace: Workspace, since = ""): Generator<LogEntry> {
  const folder = logFolder(workspace);
  for (const { name } of folder ? entriesOf(folder).reverse() : []) {
    if (!LOG_FILE.test(name) || name.slice(0, 7) < since.slice(0, 7)) continue;
    const text = readText(join(folder ?? "", name), 2 * LOG_BOUNDS.fileBytes);
    for (let end = text.length; end > 0;) {
      const start = text.lastIndexOf("\n", end - 1);
      const entry = end - start > 1 ? entryOn(text.slice(start + 1, end)) : undefined;
      if (entry && entry.time >= since) yield entry;
      end = start;
    }
  }
}

/** Deletes the project's log, and says whether there was one. */
export function clearLog(workspace: Workspace): boolean {
  const folder = logFolder(workspace);
  if (folder === undefined || !isDirectory(folder)) return false;
  if (remove(folder)) return true;
  throw new PromptRunError("context", "Cannot delete the log", {
    path: folder,
    hint: "Check the folder's permissions.",
  });
}
