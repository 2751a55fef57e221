import { fromFileUrl, resolve } from "@std/path";
import { selfCommand } from "../../lib/base/mod.ts";

/** The top of this repository. */
export const REPOSITORY = resolve(fromFileUrl(new URL("../..", import.meta.url)));

/** The binary under test. Without one the product runs from source. */
export const BINARY = Deno.env.get("PROMPT_RUN_BINARY") &&
  resolve(Deno.env.get("PROMPT_RUN_BINARY")!);

/** How to start the product. */
export const PRODUCT_COMMAND: readonly string[] = BINARY ? [BINARY] : selfCommand();

let cacheVariables: Record<string, string> | undefined;

/** What Deno needs to find its module cache under a scratch home. */
export function denoVariables(): Record<string, string> {
  if (cacheVariables !== undefined) return cacheVariables;
  const { stdout } = new Deno.Command(Deno.execPath(), {
    args: ["info", "--json", "--no-config"],
  }).outputSync();
  const { denoDir } = JSON.parse(new TextDecoder().decode(stdout));
  const registry = Deno.env.get("NPM_CONFIG_REGISTRY") ?? registryOfUser();
  return cacheVariables = {
    DENO_DIR: denoDir,
    DENO_NO_UPDATE_CHECK: "1",
    ...registry && { NPM_CONFIG_REGISTRY: registry },
  };
}

/** Deno files its cache under the registry's name, which `~/.npmrc` can change. */
function registryOfUser(): string | undefined {
  try {
    const settings = Deno.readTextFileSync(`${Deno.env.get("HOME")}/.npmrc`);
    return /^registry\s*=\s*(\S+)/m.exec(settings)?.[1];
  } catch {
    return undefined;
  }
}
