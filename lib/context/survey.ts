import type { Problem } from "../errors.ts";
import type { Config } from "../workspace/config.ts";
import type { TrustItem } from "../workspace/context.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { BUILT_IN } from "./built_in.ts";

export function providerNames(_workspace: Workspace): string[] {
  return [...BUILT_IN.keys()];
}

export function providerVariables(name: string): string[] | undefined {
  return BUILT_IN.get(name)?.variables;
}

export function providerTrustItems(_workspace: Workspace, _config: Config): Promise<TrustItem[]> {
  throw new Error("Not built yet");
}

export function checkProviders(_workspace: Workspace, _config: Config): Promise<Problem[]> {
  throw new Error("Not built yet");
}
