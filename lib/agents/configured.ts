import { which } from "../process/mod.ts";
import { agentEnvironment, type Workspace } from "../workspace/mod.ts";
import type { Agent } from "./agent.ts";

/** A program named in the config: one that answers its stdin, or one that speaks ACP. */
export function configuredAgent(
  name: string,
  command: string[],
  kind: "command" | "acp",
  workspace: Workspace,
): Agent {
  const [program = ""] = command;
  const locate = (): string | undefined => which(program, workspace.env, workspace.cwd);
  return {
    name,
    kind,
    systemPrompt: "none",
    resumes: false,
    locate,
    commandLine: () => command,
    projectSettings: () => [],
    loadsMemory: () => false,
    nativeAgents: () => Promise.resolve([]),
    status() {
      const path = locate();
      const remedy = `Install "${program}", or mend agents.${name}.command in the config.`;
      return Promise.resolve(path === undefined ? { path, remedy } : { path });
    },
    async open(options, signal) {
      const speaker = { label: `Agent "${name}"` };
      const spec = { command, cwd: workspace.cwd, env: agentEnvironment(workspace) };
      if (kind === "command") {
        return new (await import("./command.ts")).CommandSession(speaker, spec, options);
      }
      const { AcpSession } = await import("./acp/session.ts");
      return await AcpSession.open({ speaker, spec, root: workspace.root }, options, signal);
    },
  };
}
