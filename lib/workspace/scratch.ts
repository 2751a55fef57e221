import { isAbsolute, join } from "@std/path";
import {
  isDirectory,
  messageOf,
  PromptRunError,
  realPath,
  remove,
  writeAtomically,
} from "../base/mod.ts";
import type { Workspace } from "./workspace.ts";

export const SCRATCH_PREFIX = "prompt-run-agent-";

/** A private temporary folder. As an agent's TMPDIR, it also catches what the agent drops. */
export class Scratch {
  readonly folder: string;

  constructor({ env: { TMPDIR } }: Workspace) {
    const usable = TMPDIR !== undefined && isAbsolute(TMPDIR) && isDirectory(TMPDIR);
    const dir = usable ? TMPDIR : Deno.build.os === "windows" ? undefined : "/tmp";
    try {
      this.folder = realPath(Deno.makeTempDirSync({ dir, prefix: SCRATCH_PREFIX }));
    } catch (error) {
      throw new PromptRunError("context", `Cannot make a temporary folder: ${messageOf(error)}`, {
        path: dir,
        hint: "Set TMPDIR to a folder that you can write in.",
      });
    }
  }

  /** Writes a file, and returns its path. */
  readonly write = (name: string, text: string): string => {
    const path = join(this.folder, name);
    writeAtomically(path, text, { private: true });
    return path;
  };

  remove(): void {
    remove(this.folder);
  }
}
