// The stored chats. Each has a file of its own, so that no two writers ever meet.
import { dirname, join } from "@std/path";
import {
  count,
  isRecord,
  messageOf,
  MIB,
  newestFirst,
  PromptRunError,
  readStored,
  remove,
  type StoreFormat,
  writeStored,
} from "../base/mod.ts";
import {
  type Context,
  displayPath,
  historyFolder,
  type Turn,
  type Workspace,
} from "../workspace/mod.ts";

const MINUTE_MS = 60_000;
/** An hour, in milliseconds. */
export const HOUR_MS = 60 * MINUTE_MS;

/** What the store keeps. The oldest turns and the oldest chats give way. */
export const HISTORY_BOUNDS = {
  turns: 500,
  characters: 2 * MIB,
  chatsPerProject: 10,
  ageMs: 30 * 24 * HOUR_MS,
} as const;

/** A chat that was read back. */
export interface StoredChat {
  turns: Turn[];
  /** The time since its last turn. */
  ageMs: number;
}

function isTurn(value: unknown): value is Turn {
  return isRecord(value) && typeof value.text === "string" &&
    (value.role === "user" || value.role === "assistant");
}

const CHAT: StoreFormat<Turn[]> = {
  version: 1,
  // JSON spells a control character in six bytes.
  maxBytes: 7 * HISTORY_BOUNDS.characters,
  read: ({ turns }) =>
    Array.isArray(turns) && turns.every(isTurn)
      ? turns.map(({ role, text }) => ({ role, text }))
      : undefined,
};

const isChat = (path: string): boolean => path.endsWith(".json");

/** The project's latest chat that can be read. Any later one that cannot gets a warning. */
export async function lastChat(
  { workspace, interaction }: Pick<Context, "workspace" | "interaction">,
  maxAgeMs: number = HISTORY_BOUNDS.ageMs,
): Promise<StoredChat | undefined> {
  const folder = await historyFolder(workspace);
  for (const { path, ageMs } of folder ? newestFirst(folder) : []) {
    if (!isChat(path) || ageMs >= maxAgeMs) continue;
    const chat = readStored(path, CHAT);
    if (chat.value) return { turns: chat.value, ageMs };
    interaction.warn(
      `Skipping a stored chat that is ${chat.unreadable}: ${displayPath(workspace, path)}`,
    );
  }
  return undefined;
}

/** `4 turns, 2 hours ago`. */
export function describeChat({ turns, ageMs }: StoredChat): string {
  const units = [[24 * HOUR_MS, "day"], [HOUR_MS, "hour"], [MINUTE_MS, "minute"]] as const;
  const [unitMs, unit] = units.find(([ms]) => ageMs >= ms) ?? [];
  const when = unitMs && unit ? `${count(Math.floor(ageMs / unitMs), unit)} ago` : "just now";
  return `${count(turns.length, "turn")}, ${when}`;
}

/** The newest turns within the bounds. The turn that crosses them keeps its start. */
function withinBounds(turns: readonly Turn[]): Turn[] {
  const kept: Turn[] = [];
  let room: number = HISTORY_BOUNDS.characters;
  for (const { role, text } of turns.slice(-HISTORY_BOUNDS.turns).reverse()) {
    if (room <= 0) break;
    kept.push({ role, text: text.length > room ? `${text.slice(0, room)}…` : text });
    room -= text.length;
  }
  return kept.reverse();
}

/** Deletes old chats, and the drafts of killed writers. A newer release's files are its own. */
function prune(store: string): void {
  for (const folder of newestFirst(store)) {
    const files = newestFirst(folder.path);
    if (files.length === 0 && folder.ageMs > HOUR_MS) remove(folder.path);
    let chats = 0;
    for (const { path, ageMs } of files) {
      const stale = isChat(path)
        ? ++chats > HISTORY_BOUNDS.chatsPerProject || ageMs > HISTORY_BOUNDS.ageMs
        : path.endsWith(".tmp") && ageMs > HOUR_MS;
      if (stale && readStored(path, CHAT).unreadable !== "from a newer release") remove(path);
    }
  }
}

/** The file of one chat under way. */
export class ChatFile {
  readonly #workspace: Workspace;
  #path: string | undefined;

  /** Nothing is written before the first `write`. */
  constructor(workspace: Workspace) {
    this.#workspace = workspace;
  }

  /** Stores these turns in place of the last ones, whole or not at all. */
  async write(turns: readonly Turn[]): Promise<void> {
    const folder = await historyFolder(this.#workspace);
    if (folder === undefined) {
      throw new PromptRunError("context", "There is no home folder", {
        hint: "Set HOME or XDG_STATE_HOME, or pass --no-history.",
      });
    }
    const isNew = this.#path === undefined;
    this.#path ??= join(folder, `${crypto.randomUUID()}.json`);
    writeStored(this.#path, CHAT, { project: this.#workspace.root, turns: withinBounds(turns) });
    if (isNew) prune(dirname(folder));
  }
}

/** Deletes the project's stored chats, and says how many there were. */
export async function clearHistory(workspace: Workspace): Promise<number> {
  const folder = await historyFolder(workspace);
  if (folder === undefined) return 0;
  const chats = newestFirst(folder).filter(({ path }) => isChat(path)).length;
  try {
    Deno.removeSync(folder, { recursive: true });
  } catch (error) {
    if (error instanceof Deno.errors.NotFound) return 0;
    throw new PromptRunError("context", `Cannot delete the stored chats: ${messageOf(error)}`, {
      path: folder,
      hint: "Check the folder's permissions.",
    });
  }
  return chats;
}
