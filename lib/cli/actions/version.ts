import { VERSION } from "../../base/mod.ts";
import { print } from "../output/streams.ts";

/** Prints the version. */
export function run(): Promise<number> {
  print(`prompt-run ${VERSION}\n`);
  return Promise.resolve(0);
}
