// What the setup, the hooks and the MCP server agree on.
import { builtInFile } from "../workspace/mod.ts";

/** The event of each CLI that our hook answers. */
export const HOOK_EVENTS = { gemini: "BeforeAgent", claude: "UserPromptExpansion" } as const;

/** A CLI in which the user types our prompts as slash commands. */
export type Host = keyof typeof HOOK_EVENTS;

/** What the hosts call our server. */
export const SERVER_NAME = "prompt-run";

/** Set to `0`, this variable makes the MCP server offer its tools alone. */
export const PROMPTS_SWITCH = "PROMPT_RUN_MCP_PROMPTS";

/** One of the texts under `prompts/hosts/`, which tell a host's model what we offer it. */
export function hostText(name: string): string {
  const file = builtInFile(`hosts/${name}.md`);
  if (file === undefined) throw new Error(`The built-in text "${name}" is missing`);
  return file.read().trim();
}
