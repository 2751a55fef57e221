import type { Problem } from "../errors.ts";
import type { TrustItem } from "../workspace/context.ts";
import type { SourceFile } from "../workspace/layers.ts";
import type { Workspace } from "../workspace/workspace.ts";

export function checkWorkflow(
  _location: SourceFile & { name: string },
  _workspace: Workspace,
): Promise<Problem[]> {
  return Promise.resolve([]);
}

export function workflowTrustItems(
  _location: SourceFile & { name: string },
  _workspace: Workspace,
): Promise<TrustItem[]> {
  return Promise.resolve([]);
}
