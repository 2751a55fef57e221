// deno task compile [--offline] [--output FILE]
import { basename, dirname, join } from "@std/path";
import type { OutputChunk } from "@rollup/wasm-node";
import { parse } from "acorn";
import { messageOf, remove } from "../lib/base/mod.ts";
import { bundle } from "./bundle.ts";
import { appendChunks } from "./offline/loader.ts";
import {
  callersPath,
  fromCondaForge,
  main,
  quietly,
  ROOT,
  say,
  scriptArguments,
  withTempFolder,
} from "./support.ts";

/** The newest Deno that compiles with no download, by using itself as the runtime. */
const OFFLINE_DENO = "1.41.0";
const FLAGS = ["--no-config", "--no-check", "--no-prompt", "-A", "--unstable-worker-options"];

/** No code is compiled twice, and most runs end before they need a collection. */
const OFFLINE_TUNING = "--v8-flags=--no-compilation-cache," +
  "--no-regexp-peephole-optimization,--min-semi-space-size=8,--no-minor-gc-task";

/** The program's file name on this machine. */
export const PROGRAM: string = Deno.build.os === "windows" ? "prompt-run.exe" : "prompt-run";

/** Neither route is open on this machine. */
export class NoCompiler extends Error {}

/** What to build, and how. */
export interface Build {
  /** `dist/prompt-run` unless set. */
  output?: string;
  /** `main.ts` unless set. */
  entry?: string;
  /** Do not try Deno 2's runtime, which is a download. */
  offline?: boolean;
  /** One of Deno's targets. Only Deno 2 can build for one, so there is no fallback. */
  target?: string;
  /** One chunk, with none of our tuning: what the benchmark compares with. */
  bare?: boolean;
}

/** The old compiler accepts newer syntax, such as `using`, which then fails in a user's hands. */
function refuseNewSyntax(chunks: OutputChunk[]): void {
  for (const { fileName: name, code } of chunks) {
    try {
      parse(code, { ecmaVersion: 2024, sourceType: "module" });
    } catch (error) {
      const { pos = 0 } = error as { pos?: number };
      const near = code.slice(Math.max(0, pos - 80), pos + 80);
      throw new Error(`Deno ${OFFLINE_DENO} cannot run ${name}: ${messageOf(error)}, in\n${near}`);
    }
  }
}

async function compileOffline(
  entry: string,
  output: string,
  folder: string,
  bare?: boolean,
): Promise<void> {
  const deno = await fromCondaForge("deno", OFFLINE_DENO);
  if (deno === undefined) {
    throw new NoCompiler(
      `Cannot compile offline: that takes Deno ${OFFLINE_DENO} from conda-forge, and micromamba ` +
        "is not on PATH.\nInstall micromamba, or run from source with deno task start.",
    );
  }
  const chunks = await bundle(entry, join(folder, "split"), {
    format: bare ? "es" : "amd",
    windows: Deno.build.os === "windows",
  });
  refuseNewSyntax(chunks);
  const [runtime, script] = [join(folder, "runtime"), join(folder, "main.js")];
  await Deno.copyFile(deno, runtime);
  await Deno.writeTextFile(
    script,
    bare ? chunks[0]?.code ?? "" : await appendChunks(runtime, chunks),
  );
  await quietly([
    deno,
    "compile",
    ...FLAGS,
    // Locking a file was not yet stable.
    ...bare ? [] : ["--unstable-fs", OFFLINE_TUNING],
    "--output",
    output,
    script,
  ], {
    cwd: folder,
    env: { DENORT_BIN: runtime, DENO_DIR: join(folder, "cache"), DENO_NO_UPDATE_CHECK: "1" },
  });
}

/** Compiles with this Deno, and says whether its runtime could be had. */
async function compileOnline(
  entry: string,
  output: string,
  folder: string,
  target?: string,
): Promise<boolean> {
  const chunks = await bundle(entry, join(folder, "split"), {
    format: "es",
    windows: (target ?? Deno.build.target).includes("windows"),
  });
  for (const { fileName, code } of chunks) await Deno.writeTextFile(join(folder, fileName), code);
  const script = join(folder, chunks[0]?.fileName ?? "");
  // A compiled program would load cached bytecode from the temporary folder, whoever wrote it.
  const options = [
    ...FLAGS,
    "--no-code-cache",
    ...target ? ["--target", target] : [],
    "--output",
    output,
  ];
  try {
    await quietly([Deno.execPath(), "compile", ...options, script], { cwd: folder });
    return true;
  } catch (error) {
    if (!/Setting up base binary/.test(String(error))) throw error;
    const cause = `Cannot download the runtime of Deno ${Deno.version.deno}`;
    if (target) throw new Error(`${cause} for ${target}. --offline builds for this machine alone.`);
    say(`${cause}, so taking the offline route.`);
    return false;
  }
}

/** Builds the binary, and returns its path. An older one stays until the new one is whole. */
export async function compile(build: Build = {}): Promise<string> {
  const output = build.output ?? join(ROOT, "dist", PROGRAM);
  await Deno.mkdir(dirname(output), { recursive: true });
  const drafts = await Deno.makeTempDir({ dir: dirname(output), prefix: ".prompt-run-" });
  const draft = join(drafts, basename(output));
  try {
    await withTempFolder(async (folder) => {
      const entry = build.entry ?? join(ROOT, "main.ts");
      const online = !build.offline && await compileOnline(entry, draft, folder, build.target);
      if (!online) await compileOffline(entry, draft, folder, build.bare);
      // The old compiler leaves its output writable by everyone.
      if (Deno.build.os !== "windows") await Deno.chmod(draft, 0o755);
      await Deno.rename(draft, output);
      say(`Built ${output} with Deno ${online ? Deno.version.deno : `${OFFLINE_DENO} (offline)`}`);
    });
  } finally {
    remove(drafts);
  }
  return output;
}

if (import.meta.main) {
  await main(async () => {
    const values = scriptArguments({ boolean: ["offline"], string: ["output"] });
    await compile({ offline: values.offline, output: values.output && callersPath(values.output) });
  });
}
