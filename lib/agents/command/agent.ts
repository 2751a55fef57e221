import { which } from "../../process/which.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { Agent } from "../agent.ts";

/** Any program that reads a prompt on stdin and answers on stdout. */
export function commandAgent(name: string, argv: string[], workspace: Workspace): Agent {
  const locate = (): string | undefined => which(argv[0] ?? "", workspace.env, workspace.cwd);
  return {
    name,
    kind: "command",
    systemPrompt: "none",
    resumes: false,
    locate,
    commandLine: () => argv,
    projectSettings: () => [],
    loadsMemory: () => false,
    nativeAgents: () => Promise.resolve([]),
    status: () => Promise.resolve({ path: locate() }),
    open: () => Promise.reject(new Error("Not built yet")),
  };
}
