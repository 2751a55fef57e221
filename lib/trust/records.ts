import { join, relative } from "@std/path";
import {
  isInside,
  isRecord,
  PromptRunError,
  remove,
  sha256,
  writeAtomically,
} from "../base/mod.ts";
import { projectIdentity, stateFolder, type TrustItem, type Workspace } from "../workspace/mod.ts";

const FORMAT_VERSION = 1;

/** One file for each approval, so that runs at the same time cannot lose each other's. */
async function recordFolder(workspace: Workspace): Promise<string | undefined> {
  const state = stateFolder(workspace);
  return state && join(state, "trust", await sha256(projectIdentity(workspace)));
}

function hashOf({ sources }: Workspace, { path, content }: TrustItem): Promise<string> {
  const name = isInside(sources.root, path) ? relative(sources.root, path) : path;
  return sha256(JSON.stringify([name, content]));
}

/** A record that is damaged or from a newer release approves nothing. */
function isRecorded(folder: string, hash: string): boolean {
  try {
    const record: unknown = JSON.parse(Deno.readTextFileSync(join(folder, `${hash}.json`)));
    return isRecord(record) && record.version === FORMAT_VERSION && record.hash === hash;
  } catch {
    return false;
  }
}

/** The items of which there is no record. */
export async function unrecorded(
  workspace: Workspace,
  items: readonly TrustItem[],
): Promise<TrustItem[]> {
  const folder = await recordFolder(workspace);
  const hashes = await Promise.all(items.map((item) => hashOf(workspace, item)));
  return items.filter((_, index) => !folder || !isRecorded(folder, hashes[index] ?? ""));
}

/** Records the user's approval of these items. */
export async function approve(workspace: Workspace, items: readonly TrustItem[]): Promise<void> {
  const folder = await recordFolder(workspace);
  if (folder === undefined) {
    throw new PromptRunError("trust", "Cannot record trust: there is no home folder", {
      hint: "Set HOME or XDG_STATE_HOME, or grant trust for one run with PROMPT_RUN_TRUST=1.",
    });
  }
  const project = projectIdentity(workspace);
  for (const item of items) {
    const hash = await hashOf(workspace, item);
    const record = { version: FORMAT_VERSION, hash, project, path: item.path };
    writeAtomically(join(folder, `${hash}.json`), JSON.stringify(record), { private: true });
  }
}

/** Forgets every approval for the project, and says whether there were any. */
export async function forgetTrust(workspace: Workspace): Promise<boolean> {
  const folder = await recordFolder(workspace);
  return folder !== undefined && remove(folder);
}
