// Deno 1 hashes all of a program's code at each start, which costs a fifth of an empty run. So the
// offline binary keeps its chunks behind the runtime, and its only code is this loader.
import type { OutputChunk } from "@rollup/wasm-node";

/** Where each chunk lies in the binary, by its name without `.js`. */
type Index = Record<string, [offset: number, length: number]>;

/** This becomes the binary's entry point from its source text, so it can use nothing around it. */
function loader(index: Index, entry: string): Promise<unknown> {
  // Held open, so that a server outlives an upgrade of its file.
  const binary = Deno.openSync(Deno.execPath());
  const modules = new Map<string, Promise<unknown>>();
  const read = ([offset, length]: Index[string]): string => {
    const bytes = new Uint8Array(length);
    binary.seekSync(offset, Deno.SeekMode.Start);
    for (let filled = 0; filled < length;) {
      filled += binary.readSync(bytes.subarray(filled)) ?? length;
    }
    return new TextDecoder().decode(bytes);
  };
  const require = (names: string[], resolve: (module: unknown) => void, reject: () => void): void =>
    void load(names[0] ?? "").then(resolve, reject);
  const evaluate = async (name: string): Promise<unknown> => {
    const place = index[name];
    if (place === undefined) return { __esModule: true, ...await import(name) };
    // An AMD chunk is one call of `define`, with the names of what its factory takes.
    const parts = new Function("define", `return ${read(place)}`)((...given: unknown[]) => given);
    const exports = { __esModule: true };
    const own: Record<string, unknown> = { require, exports, module: { uri: name } };
    const values = [];
    for (const needed of parts.length > 1 ? parts[0] : []) {
      values.push(own[needed] ?? await load(needed));
    }
    parts.at(-1)(...values);
    return exports;
  };
  const load = (written: string): Promise<unknown> => {
    const name = written.replace("./", "");
    if (!modules.has(name)) modules.set(name, evaluate(name));
    return modules.get(name) as Promise<unknown>;
  };
  return load(entry);
}

/** Appends the chunks to `runtime`, and returns the script that runs the first of them from there. */
export async function appendChunks(runtime: string, chunks: OutputChunk[]): Promise<string> {
  const index: Index = {};
  let offset = (await Deno.stat(runtime)).size;
  for (const { fileName, code } of chunks) {
    const bytes = new TextEncoder().encode(code);
    await Deno.writeFile(runtime, bytes, { append: true });
    index[fileName.replace(/\.js$/, "")] = [offset, bytes.length];
    offset += bytes.length;
  }
  return `await (${loader})(${JSON.stringify(index)}, ${JSON.stringify(Object.keys(index)[0])});\n`;
}
