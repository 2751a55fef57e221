// Turns the source into chunks, so that a run parses only the code that it uses.
import { type OutputChunk, rollup } from "@rollup/wasm-node";
import { basename, join } from "@std/path";
import manifest from "../deno.json" with { type: "json" };
import { quietly } from "./support.ts";

/**
 * Bundles `entry` into `folder`, and returns the chunks, the entry's first. Deno's bundler makes a
 * chunk for each set of importers, some fifty of which a plain run would load. Rollup knows what is
 * already loaded when a chunk is imported, and so merges those into a few.
 */
export async function bundle(
  entry: string,
  folder: string,
  { format, windows }: { format: "es" | "amd"; windows: boolean },
): Promise<OutputChunk[]> {
  // A binary has one platform, so it needs only that platform's path functions.
  const paths = manifest.imports["@std/path"].replace(
    "mod.js",
    `${windows ? "windows" : "posix"}/mod.js`,
  );
  const importMap = `${folder}.json`;
  await Deno.writeTextFile(
    importMap,
    JSON.stringify({ imports: { ...manifest.imports, "@std/path": paths } }),
  );
  const options = [
    "--quiet",
    "--minify",
    "--code-splitting",
    "--import-map",
    importMap,
    "--outdir",
    folder,
  ];
  await quietly([Deno.execPath(), "bundle", ...options, entry]);
  const build = await rollup({
    input: join(folder, basename(entry).replace(/\.ts$/, ".js")),
    external: (id) => id.startsWith("node:"),
    preserveEntrySignatures: false,
    // Deno's bundler has shaken the tree, and a second opinion could only break a library.
    treeshake: false,
    logLevel: "silent",
    // The sandbox's worker is made from a function's source text, where no loader is in reach.
    plugins: [{
      name: "native-imports",
      renderDynamicImport: ({ targetChunk }) =>
        targetChunk === null ? { left: "import(", right: ")" } : null,
    }],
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
