import { join } from "@std/path";
import type { AgentKind } from "../agents/mod.ts";
import {
  entriesOf,
  isFile,
  isRecord,
  PromptRunError,
  readText,
  remove,
  sha256,
  statOf,
  VERSION,
  writeAtomically,
} from "../base/mod.ts";
import { memoryFiles, userMemoryFiles } from "../hosts/mod.ts";
import type { VerdictRules } from "../prompt/mod.ts";
import { type SessionPlan, type Settings, STAND_IN, wrap } from "../session/mod.ts";
import {
  cacheFolder,
  claudeFolder,
  type Context,
  geminiFolder,
  type Workspace,
} from "../workspace/mod.ts";
import type { RunResult } from "./result.ts";

const FORMAT_VERSION = 1;
const MAX_ENTRIES = 500;
const MAX_ANSWER_CHARACTERS = 64 * 1024;
/** Those that name a model, or say which one an alias stands for. */
const MODEL_VARIABLES = { claude: /^ANTHROPIC_\w*MODEL$/, gemini: /^GEMINI_MODEL$/ };

/** What is kept of a pass. */
export type CachedPass = Pick<RunResult, "text" | "agent" | "model">;

/** What the CLI adds by itself: its memory files, and the model that its settings choose. */
function ambientOf(kind: AgentKind, workspace: Workspace): unknown {
  if (kind !== "claude" && kind !== "gemini") return null;
  const { env, root } = workspace;
  const folders = [
    kind === "claude" ? claudeFolder(workspace) : geminiFolder(workspace),
    join(root, `.${kind}`),
  ];
  const settings = folders.flatMap((folder) =>
    folder ? ["settings.json", "settings.local.json"].map((name) => join(folder, name)) : []
  );
  return [
    [...userMemoryFiles(workspace, kind), ...memoryFiles(workspace, kind).map(({ path }) => path)]
      .map((path) => readText(path)),
    settings.filter(isFile).flatMap((path) =>
      readText(path).match(/"model"\s*:\s*("[^"]*"|\{[^}]*)/g) ?? []
    ),
    Object.entries(env).filter(([name]) => MODEL_VARIABLES[kind].test(name)).sort(),
  ];
}

/** A hash of all that decides a verdict. */
export function cacheKey(
  body: string,
  { sentinel, fail, pass }: VerdictRules,
  { settings, plan }: { settings: Settings; plan: SessionPlan },
  workspace: Workspace,
): Promise<string> {
  const { agent, requested, mayFallBack } = settings;
  const standIn = requested.config.agents.get(STAND_IN);
  return sha256(JSON.stringify([
    VERSION,
    wrap(body, settings),
    plan,
    [sentinel?.written, fail?.written, pass?.written],
    [agent.name, requested.config.agents.get(agent.name)?.command?.argv],
    ambientOf(agent.kind, workspace),
    // That Gemini is signed out shows only once it is started, so the pass may be the stand-in's.
    mayFallBack &&
    [requested.metadata?.model, standIn?.model, standIn?.wrapper, ambientOf(STAND_IN, workspace)],
  ]));
}

function folderOf(workspace: Workspace): string | undefined {
  const cache = cacheFolder(workspace);
  return cache && join(cache, "passes");
}

/** The pass under this key. An entry that is damaged or from a newer release is a miss. */
export function readCachedPass(key: string, workspace: Workspace): CachedPass | undefined {
  const folder = folderOf(workspace);
  try {
    const entry: unknown = folder && JSON.parse(Deno.readTextFileSync(join(folder, `${key}.json`)));
    if (!isRecord(entry) || entry.version !== FORMAT_VERSION || entry.key !== key) return undefined;
    const { text, agent, model } = entry;
    if (typeof text !== "string" || typeof agent !== "string") return undefined;
    return { text, agent, model: typeof model === "string" ? model : null };
  } catch {
    return undefined;
  }
}

/** Remembers a pass, and drops the oldest beyond the bound. A failure to write costs only time. */
export function cachePass(
  key: string,
  { text, agent, model }: CachedPass,
  context: Context,
): void {
  const folder = folderOf(context.workspace);
  if (folder === undefined || text.length > MAX_ANSWER_CHARACTERS) return;
  try {
    const entry = { version: FORMAT_VERSION, key, text, agent, model };
    writeAtomically(join(folder, `${key}.json`), JSON.stringify(entry), { private: true });
  } catch (error) {
    if (!(error instanceof PromptRunError)) throw error;
    return context.interaction.note(`This pass is not remembered in ${folder}. ${error.message}.`);
  }
  const paths = entriesOf(folder).map(({ name }) => join(folder, name));
  if (paths.length <= MAX_ENTRIES) return;
  const byAge = paths.map((path) => ({ path, time: statOf(path)?.mtime?.getTime() ?? 0 })).sort((
    a,
    b,
  ) => b.time - a.time);
  for (const { path } of byAge.slice(MAX_ENTRIES * 0.9)) remove(path);
}
