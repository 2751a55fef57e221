import { basename } from "@std/path";
import type { Provider } from "./mod.ts";

/** Gives `path` and `basename`: the directory of the run. */
export const provider: Provider = (_input, { workspace: { cwd } }) => ({
  values: { path: cwd, basename: basename(cwd) },
});
