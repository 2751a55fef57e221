// The pinned releases of the real CLIs, set up to talk to the scripted model and to nothing else.
import { DELIMITER, dirname, fromFileUrl, join } from "@std/path";
import { isDirectory, isFile, remove, sha256, writeAtomically } from "../../lib/base/mod.ts";
import { which } from "../../lib/process/mod.ts";

export type RealAgent = "claude" | "gemini" | "codex";
export const REAL_AGENTS: readonly RealAgent[] = ["claude", "gemini", "codex"];

/** The command that starts each program. */
export type Clis = Record<RealAgent | "acpx" | "opencode" | "copilot", string[]>;

const PINS = fromFileUrl(new URL("clis", import.meta.url));
/** npm itself runs on Deno, so that a machine needs no Node. */
export const NPM = ["run", "-A", "-q", "--no-config", "npm:npm@11.19.1"];

function cacheRoot(): string {
  const env = Deno.env.toObject();
  const cache = env.XDG_CACHE_HOME || (env.HOME ? join(env.HOME, ".cache") : env.TMPDIR || "/tmp");
  return join(cache, "prompt-run-test-clis");
}

/** Fills `folder` whole or not at all. */
async function install(folder: string): Promise<void> {
  const draft = `${folder}.partial`;
  remove(draft);
  await Deno.mkdir(draft);
  for (const name of ["package.json", "package-lock.json"]) {
    await Deno.copyFile(join(PINS, name), join(draft, name));
  }
  // `install` keeps to the lock file too. `ci` refuses one that lacks another platform's extras.
  const { success, stderr } = await new Deno.Command(Deno.execPath(), {
    args: [...NPM, "install", "--ignore-scripts", "--no-audit", "--no-fund"],
    cwd: draft,
  }).output();
  if (!success) throw new Error(`Cannot install the CLIs:\n${new TextDecoder().decode(stderr)}`);
  await Deno.rename(draft, folder);
}

function commandsIn(folder: string): Clis {
  const modules = join(folder, "node_modules");
  const platform = `${Deno.build.os}-${Deno.build.arch === "aarch64" ? "arm64" : "x64"}`;
  const claude = [platform, `${platform}-musl`]
    .map((name) => join(modules, `@anthropic-ai/claude-code-${name}/claude`)).find(isFile);
  if (claude === undefined) throw new Error(`Claude Code has no program for ${platform}`);
  const node = which("node", Deno.env.toObject(), folder);
  const runtime = node === undefined
    ? [Deno.execPath(), "run", "-A", "-q", "--no-config", "--node-modules-dir=manual"]
    : [node];
  return {
    claude: [claude],
    codex: [...runtime, join(modules, "@openai/codex/bin/codex.js")],
    opencode: [join(modules, `opencode-${platform}/bin/opencode`)],
    copilot: [join(modules, `@github/copilot-${platform}/copilot`)],
    gemini: [...runtime, join(modules, "@google/gemini-cli/bundle/gemini.js")],
    acpx: [...runtime, join(modules, "acpx/dist/cli.js")],
  };
}

let installed: Promise<Clis> | undefined;

/** Installs the pinned CLIs once for all checkouts on the machine. Safe to call in parallel. */
export function installClis(): Promise<Clis> {
  return installed ??= (async () => {
    const hash = await sha256(await Deno.readTextFile(join(PINS, "package-lock.json")));
    const folder = join(cacheRoot(), hash.slice(0, 16));
    if (!isDirectory(folder)) {
      await Deno.mkdir(dirname(folder), { recursive: true });
      using lock = await Deno.open(`${folder}.lock`, { create: true, write: true });
      await lock.lock(true);
      if (!isDirectory(folder)) await install(folder);
    }
    return commandsIn(folder);
  })();
}

/** Merges `settings` into the user's Gemini settings in a scratch home, section by section. */
export function addGeminiSettings(home: string, settings: Record<string, object>): void {
  const path = join(home, ".gemini/settings.json");
  const merged = isFile(path) ? JSON.parse(Deno.readTextFileSync(path)) : {};
  for (const [key, section] of Object.entries(settings)) {
    merged[key] = { ...merged[key], ...section };
  }
  writeAtomically(path, JSON.stringify(merged, null, 2));
}

/**
 * Puts every agent (or just `agents`) and `acpx` on the project's PATH, signed in to `api`
 * with a made-up key. It changes `project.env`, and writes only below `project.home`.
 */
export async function useRealAgents(
  project: { home: string; env: Record<string, string> },
  api: { url: string },
  agents: readonly RealAgent[] = REAL_AGENTS,
): Promise<void> {
  const clis = await installClis();
  const bin = join(project.home, ".agents-bin");
  for (const name of [...agents, "acpx"] as const) {
    const words = clis[name].map((word) => `'${word.replaceAll("'", "'\\''")}'`);
    writeAtomically(join(bin, name), `#!/bin/sh\nexec ${words.join(" ")} "$@"\n`, { mode: 0o755 });
  }
  project.env.PATH = [bin, project.env.PATH].filter(Boolean).join(DELIMITER);
  if (agents.includes("claude")) {
    Object.assign(project.env, {
      ANTHROPIC_BASE_URL: api.url,
      ANTHROPIC_API_KEY: "made-up-key",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      DISABLE_AUTOUPDATER: "1",
    });
  }
  if (agents.includes("codex")) {
    project.env.CODEX_API_KEY = "made-up-key";
    writeAtomically(
      join(project.home, ".codex/config.toml"),
      `model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
features.plugins = false
features.apps = false
[model_providers.mock]
name = "mock"
base_url = "${api.url}/v1"
env_key = "CODEX_API_KEY"
`,
    );
  }
  if (agents.includes("gemini")) {
    Object.assign(project.env, { GOOGLE_GEMINI_BASE_URL: api.url, GEMINI_API_KEY: "made-up-key" });
    addGeminiSettings(project.home, {
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      privacy: { usageStatisticsEnabled: false },
      telemetry: { enabled: false },
      security: { auth: { selectedType: "gemini-api-key" } },
    });
  }
}
