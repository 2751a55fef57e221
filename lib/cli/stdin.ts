import { resolve } from "@std/path";
import {
  abortable,
  decodeText,
  formatBytes,
  LIMITS,
  messageOf,
  MIB,
  PromptRunError,
  withoutEscapes,
} from "../base/mod.ts";
import { parseDiff } from "../git/mod.ts";
import { readAll } from "../process/mod.ts";
import type { Context } from "../workspace/mod.ts";

/** `Deno.stdin.readable` would close stdin at its end, after which Deno 1 cannot even ask about it. */
async function* stdinChunks(): AsyncGenerator<Uint8Array> {
  const buffer = new Uint8Array(65_536);
  for (let size; (size = await Deno.stdin.read(buffer)) !== null;) yield buffer.slice(0, size);
}

/** All of stdin for `-`, or of the file or pipe at that path. */
export async function readInput(
  source: string,
  { workspace, interaction, signal }: Context,
): Promise<string> {
  const path = source === "-" ? undefined : resolve(workspace.cwd, source);
  if (path === undefined && Deno.stdin.isTerminal()) {
    interaction.note("Reading stdin. End it with Ctrl-D.");
  }
  const read = async (): Promise<Uint8Array | undefined> =>
    readAll(
      path === undefined ? stdinChunks() : (await Deno.open(path)).readable,
      LIMITS.stdinBytes,
    );
  const bytes = await abortable(read(), signal).catch((error) => {
    signal.throwIfAborted();
    throw new PromptRunError("usage", `Cannot read the input: ${messageOf(error)}`, {
      path,
      hint: 'Name a file, or "-" for a pipe.',
    });
  });
  if (bytes !== undefined) return decodeText(bytes);
  throw new PromptRunError(
    "usage",
    `Cannot read the input: it is larger than ${formatBytes(LIMITS.stdinBytes)}`,
    {
      path,
      hint: "Send less, for example through head or tail.",
    },
  );
}

/** The text of `--diff-file`, which must be blank or a diff. */
export async function readDiff(source: string, context: Context): Promise<string> {
  const text = await readInput(source, context);
  if (!/\S/.test(text) || parseDiff(withoutEscapes(text.slice(0, MIB))).files.length > 0) {
    return text;
  }
  throw new PromptRunError("usage", "Cannot read the diff: it names no file", {
    path: source === "-" ? undefined : resolve(context.workspace.cwd, source),
    hint: 'Give the output of "git diff" or "diff -u".',
  });
}
