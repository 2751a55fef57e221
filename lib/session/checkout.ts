import type { Agent, SessionOptions } from "../agents/mod.ts";
import { memoryFiles, memoryText } from "../hosts/mod.ts";
import { describeTrustItems, unapproved, wholeProject } from "../trust/mod.ts";
import { type Context, displayPath } from "../workspace/mod.ts";

/** What the CLI may load from the checkout, and the memory that we send where it then does not. */
export async function checkoutOptions(
  agent: Agent,
  options: Omit<SessionOptions, "checkout">,
  { workspace, interaction }: Context,
): Promise<Pick<SessionOptions, "checkout" | "memory">> {
  if (agent.kind !== "claude" && agent.kind !== "gemini") return { checkout: "memory" };
  const files = memoryFiles(workspace, agent.kind);
  const [settings, links] = [
    agent.projectSettings(),
    files.flatMap(({ outside }) => outside ?? []),
  ];
  const missing = await unapproved(workspace, [wholeProject(workspace), ...settings, ...links]);
  const skipped = settings.filter((item) => missing.includes(item));
  const closed = links.filter((item) => missing.includes(item));
  const isFromRef = workspace.sources.ref !== undefined;
  if (skipped.length > 0 && !isFromRef) {
    const paths = [...new Set(skipped.map(({ path }) => displayPath(workspace, path)))].join(", ");
    interaction.note(
      `Going on without this checkout's ${paths}. "prompt-run --trust" lets ${agent.name} load it.`,
    );
  }
  if (closed.length > 0) {
    interaction.warn(
      `Left out until "prompt-run --trust":\n${describeTrustItems(workspace, closed)}`,
    );
  }
  const checkout = isFromRef || closed.length > 0
    ? "nothing"
    : missing.length > 0
    ? "memory"
    : "all";
  if (agent.loadsMemory({ ...options, checkout })) return { checkout };
  const sent = files.filter(({ outside }) => !outside || !closed.includes(outside));
  return { checkout, memory: memoryText(sent, workspace) };
}
