import { Catalogue } from "./catalogue.ts";
import type { SystemConfig } from "./config.ts";
import type { SystemContext } from "./linked_files.ts";
import { TOOL_ROLES, toolNames } from "./tools.ts";

/** What a model is told of one tool. */
export interface ToolDescription {
  /** The name that the system prompt uses for it. */
  name: string;
  /** When and how to use it. */
  description: string;
}

/**
 * Describes each tool that is on, for an agent that you build yourself.
 *
 * ```ts
 * import { assertEquals } from "@std/assert";
 * import { describeTools } from "@prompt-run/prompt-run";
 *
 * const tools = await describeTools({ tools: ["Read", "Bash"] });
 * assertEquals(tools.map(({ name }) => name), ["Read", "Bash"]);
 * ```
 */
export async function describeTools(
  config: SystemConfig = {},
  context?: SystemContext,
): Promise<ToolDescription[]> {
  const catalogue = await Catalogue.open(config, context);
  const names = toolNames(config);
  const tools = TOOL_ROLES.filter((role) => names[role]).map((role) => ({
    name: names[role],
    description: catalogue.render(catalogue.entries("tools", role)),
  }));
  for (const warning of catalogue.warnings) context?.interaction.warn(warning);
  return tools;
}
