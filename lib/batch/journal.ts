// Which items of a batch are done. It is a file of lines, to which each item adds its own as it ends.

import { dirname, join } from "@std/path";
import {
  appendLine,
  DAY_MS,
  dropOldest,
  isFile,
  isRecord,
  LIMITS,
  messageOf,
  MIB,
  parseJson,
  readText,
  recordOf,
  shortHash,
  writeAtomically,
} from "../base/mod.ts";
import type { RunResult } from "../run/mod.ts";
import { type Context, stateFolder, withoutRepeats } from "../workspace/mod.ts";

/** An item that is done. */
export interface Done {
  /** By path, a hash of each file that it read, as that was afterwards. */
  files: Record<string, string>;
  /** Its answer, until that has been shown or written. */
  result?: Partial<RunResult>;
}

const FORMAT_VERSION = 1;
const BOUNDS = {
  journals: 200,
  ageMs: 30 * DAY_MS,
  compactAtBytes: 16 * MIB,
  bytes: 400 * MIB,
};

/** The lines of a journal, played in order. A torn one is passed over. */
export function doneIn(text: string): Map<string, Done> {
  const done = new Map<string, Done>();
  for (const line of text.split("\n")) {
    const { version, key, files, result, shown } = recordOf(parseJson(line));
    if (version !== FORMAT_VERSION || typeof key !== "string") continue;
    if (isRecord(files)) {
      done.set(key, { files: files as Done["files"], ...isRecord(result) && { result } });
    } else if (shown) delete done.get(key)?.result;
    else done.delete(key);
  }
  return done;
}

/** The journal of one prompt's batches in one folder. */
export class Journal {
  readonly done: Map<string, Done>;
  readonly #path: string | undefined;
  readonly #warn: (message: string) => void;

  constructor(name: string, { workspace, interaction }: Context) {
    const state = stateFolder(workspace);
    const path = this.#path = state &&
      join(state, "batches", `${shortHash(workspace.cwd)}${shortHash(name)}.jsonl`);
    this.#warn = withoutRepeats(interaction).warn;
    if (path) dropOldest(dirname(path), BOUNDS.journals, BOUNDS.ageMs);
    const text = path && isFile(path) ? readText(path, BOUNDS.bytes) : "";
    this.done = doneIn(text);
    if (!path || text.length < BOUNDS.compactAtBytes) return;
    const kept = [...this.done].slice(-LIMITS.batchItems).map(([key, done]) =>
      `${JSON.stringify({ version: FORMAT_VERSION, key, ...done })}\n`
    );
    writeAtomically(path, kept.join(""), { private: true });
  }

  /** Records an item as done, as `shown`, or with nothing as not done. */
  add(key: string, news: Done | { shown: true } | Record<string, never>): void {
    try {
      if (this.#path === undefined) throw new Error("there is no home folder");
      appendLine(this.#path, JSON.stringify({ version: FORMAT_VERSION, key, ...news }));
    } catch (error) {
      this.#warn(`Cannot record what is done, so --resume would repeat it: ${messageOf(error)}`);
    }
  }
}
