// deno task install [--prefix DIR] [--offline]
import { DELIMITER, join } from "@std/path";
import { compile, PROGRAM } from "./compile.ts";
import { callersPath, main, say } from "./support.ts";
import { parseArgs } from "node:util";

await main(async () => {
  const { values } = parseArgs({
    options: { prefix: { type: "string" }, offline: { type: "boolean" } },
  });
  const home = Deno.env.get("HOME") || Deno.env.get("USERPROFILE");
  const prefix = values.prefix ?? (home && join(home, ".local"));
  if (!prefix) throw new Error("Cannot find a home folder: name a place with --prefix DIR");
  const bin = join(callersPath(prefix), "bin");
  await compile({ output: join(bin, PROGRAM), offline: values.offline });
  const onPath = (Deno.env.get("PATH") ?? "").split(DELIMITER).includes(bin);
  say(`${onPath ? "Now run" : `Add ${bin} to PATH, then run`} "prompt-run --doctor".`);
});
