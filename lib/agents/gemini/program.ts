import { agentEnvironment, Scratch, type Workspace } from "../../workspace/mod.ts";
import type { AgentStatus } from "../agent.ts";
import type { AgentLabel } from "../failure.ts";
import { isOlder, versionOf } from "../program.ts";
import { trustedVariables } from "./env_files.ts";
import { readUserSettings, signInOf } from "./user_settings.ts";

const OLDEST = "0.47.0";
const INSTALL = '"npm install -g @google/gemini-cli@latest"';

export const GEMINI = {
  label: "Gemini",
  hints: {
    "missing": `Install it with ${INSTALL}.`,
    "signed-out": 'Run "gemini" and sign in, or set GEMINI_API_KEY.',
    "too-old": `prompt-run needs Gemini CLI ${OLDEST} or newer. Run ${INSTALL}.`,
  },
} satisfies AgentLabel;

/** Without this, Gemini starts itself a second time, only to ask for a larger heap. */
export const NO_RELAUNCH = { GEMINI_CLI_NO_RELAUNCH: "true" } as const;

export async function geminiStatus(
  path: string | undefined,
  workspace: Workspace,
  signal: AbortSignal,
): Promise<AgentStatus> {
  if (path === undefined) return { path, remedy: GEMINI.hints.missing };
  const settings = await readUserSettings(workspace);
  const env = { ...trustedVariables(workspace, settings, false), ...agentEnvironment(workspace) };
  const { ready: signedIn } = signInOf(settings, env, workspace);
  const scratch = new Scratch(workspace);
  const spec = { command: [path], cwd: scratch.folder, env: { ...env, ...NO_RELAUNCH } };
  const version = await versionOf(spec, signal).finally(() => scratch.remove());
  const remedy = version !== undefined && isOlder(version, OLDEST)
    ? GEMINI.hints["too-old"]
    : signedIn === false
    ? GEMINI.hints["signed-out"]
    : undefined;
  return { path, version, signedIn, remedy };
}
