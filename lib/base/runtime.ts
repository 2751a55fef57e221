import { fromFileUrl } from "@std/path";
import manifest from "../../deno.json" with { type: "json" };

/** Whether this is the compiled binary. Only the offline build runs on Deno 1. */
export const IS_COMPILED: boolean = Deno.build.standalone ?? Deno.version.deno.startsWith("1.");

/** The command that starts prompt-run again. */
export function selfCommand(): string[] {
  if (IS_COMPILED) return [Deno.execPath()];
  const [config, main] = ["deno.json", "main.ts"].map((name) =>
    fromFileUrl(new URL(`../../${name}`, import.meta.url))
  );
  return [Deno.execPath(), "run", "-A", "-q", "--no-prompt", `--config=${config}`, `${main}`];
}

/** Whether this is the offline build's older runtime. */
export const IS_DENO_1: boolean = Deno.version.deno.startsWith("1.");

/** The release of prompt-run. */
export const VERSION: string = manifest.version;
