import { basename, dirname, join, resolve } from "@std/path";
import {
  decodeText,
  filesBelow,
  foldersAbove,
  isFile,
  isInside,
  LIMITS,
  pathFrom,
  realPath,
} from "../base/mod.ts";
import {
  type Diff,
  type GitContext,
  listTree,
  MODES,
  readBlobs,
  Refs,
  type TreeEntry,
} from "../git/mod.ts";
import { diskFile, type Origin, type SourceFile } from "../workspace/mod.ts";

/** How many links in a row are followed. */
const LINK_DEPTH = 8;

/**
 * The project's files as they were before a change, and those that it adds. What judges a change
 * is read from here, so that the change cannot edit or delete it.
 */
export class EarlierFiles {
  readonly #context: GitContext;
  readonly #tree: ReadonlyMap<string, TreeEntry>;
  /** The objects read so far, and those that git turned out to lack. */
  readonly #texts = new Map<string, string | undefined>();
  readonly #wanted = new Set<string>();

  private constructor(tree: ReadonlyMap<string, TreeEntry>, context: GitContext) {
    this.#tree = tree;
    this.#context = context;
  }

  static async before({ range, files }: Diff, context: GitContext): Promise<EarlierFiles> {
    const { gitRoot, sources } = context.workspace;
    // Under --prompts-from, the sources are a copy of that ref, and nothing else counts.
    if (gitRoot === undefined || sources.ref !== undefined) {
      return new EarlierFiles(new Map(), context);
    }
    const tree = await listTree(range?.from ?? "HEAD", context).catch(async (error) => {
      if (range?.from !== undefined || (await Refs.read(context, [])).head) throw error;
      return new Map<string, TreeEntry>();
    });
    // A diff that came as text names the objects that it started from.
    for (const { oldPath, header, regular } of range ? [] : files) {
      const name = /^index (?!0+\.)([0-9a-f]{4,})\.\./m.exec(header)?.[1];
      if (name && regular) tree.set(oldPath, { mode: "100644", name });
    }
    return new EarlierFiles(tree, context);
  }

  /** Calls `read` until all that it opens has been fetched from git, and gives its last result. */
  async settled<Result>(read: () => Result): Promise<Result> {
    while (true) {
      const result = read();
      if (this.#wanted.size === 0) return result;
      const requests = [...this.#wanted].map((name) => ({
        name,
        maxBytes: LIMITS.promptFileBytes,
      }));
      for (const name of this.#wanted) this.#texts.set(name, undefined);
      this.#wanted.clear();
      await readBlobs(
        requests,
        this.#context,
        ({ name }, bytes) => this.#texts.set(name, decodeText(bytes)),
      );
    }
  }

  /** Use it inside `settled`. A file comes under the path that its links lead to. */
  readonly open = (path: string, origin: Origin): SourceFile | undefined => {
    const { root } = this.#context.workspace.sources;
    for (let depth = 0; depth < LINK_DEPTH && isInside(root, path); depth++) {
      const entry = this.#tree.get(pathFrom(root, path));
      if (entry && !this.#texts.has(entry.name) && entry.mode !== MODES.submodule) {
        return void this.#wanted.add(entry.name);
      }
      const text = entry && this.#texts.get(entry.name);
      if (text !== undefined && entry?.mode !== MODES.link) {
        return {
          path,
          origin,
          read: () => text,
        };
      }
      const next = text === undefined ? realPath(path) : resolve(dirname(path), text);
      if (next === path || !isInside(root, next)) break;
      path = next;
    }
    return isFile(path) ? diskFile(path, origin) : undefined;
  };

  /** The paths of the files below these folders of the project, then or now. */
  below(folders: readonly string[]): Map<string, string[]> {
    const { root } = this.#context.workspace.sources;
    const found = new Map(
      folders.map((folder) => [folder, new Set(filesBelow(join(root, folder)))]),
    );
    const endings = [...new Set(folders.map((folder) => `${basename(folder)}/`))];
    for (const path of this.#tree.keys()) {
      if (!endings.some((ending) => path.includes(ending))) continue;
      for (const folder of foldersAbove(path)) {
        found.get(folder.slice(0, -1))?.add(path.slice(folder.length));
      }
    }
    return new Map([...found].map(([folder, names]) => [folder, [...names].sort()]));
  }
}
