import { VERSION } from "../../version.ts";
import { print } from "../output.ts";

/** Prints the version. */
export function run(): Promise<number> {
  print(`prompt-run ${VERSION}\n`);
  return Promise.resolve(0);
}
