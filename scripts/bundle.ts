// Turns the source into chunks, so that a run parses only the code that it uses.
import { basename, join } from "@std/path";
import { type OutputChunk, rollup } from "@rollup/wasm-node";
import { quietly } from "./support.ts";

/**
 * Bundles `entry` into `folder`, and returns the chunks, the entry's first. Deno's bundler makes a
 * chunk for each set of importers, some fifty of which a plain run would load. Rollup knows what is
 * already loaded when a chunk is imported, and so merges those into a few.
 */
export async function bundle(
  entry: string,
  folder: string,
  format: "es" | "amd",
): Promise<OutputChunk[]> {
  const options = ["--quiet", "--minify", "--code-splitting", "--outdir", folder];
  await quietly([Deno.execPath(), "bundle", ...options, entry]);
  const build = await rollup({
    input: join(folder, basename(entry).replace(/\.ts$/, ".js")),
    external: (id) => id.startsWith("node:"),
    preserveEntrySignatures: false,
    // Deno's bundler has shaken the tree, and a second opinion could only break a library.
    treeshake: false,
    logLevel: "silent",
  });
  const { output } = await build.generate({
    format,
    compact: true,
    // V8 compiles a `(function` at once, but would read an arrow function twice.
generatedCode: { preset: "es2015", arrowFunctions: false },
    hoistTransitiveImports: false,
    interop: "auto",
    minifyInternalExports: true,
    chunkFileNames: "[hash].js",
  });
  return output.filter((file) => file.type === "chunk");
}
