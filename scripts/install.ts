// deno task install [--prefix DIR] [--offline]
import { DELIMITER, join } from "@std/path";
import { compile, PROGRAM } from "./compile.ts";
import { callersPath, main, say, scriptArguments } from "./support.ts";

await main(async () => {
  const values = scriptArguments({ boolean: ["offline"], string: ["prefix"] });
  const home = Deno.env.get("HOME") || Deno.env.get("USERPROFILE");
  const prefix = values.prefix ?? (home && join(home, ".local"));
  if (!prefix) throw new Error("Cannot find a home folder: name a place with --prefix DIR");
  const bin = join(callersPath(prefix), "bin");
  await compile({ output: join(bin, PROGRAM), offline: values.offline });
  const onPath = (Deno.env.get("PATH") ?? "").split(DELIMITER).includes(bin);
  say(`${onPath ? "Now run" : `Add ${bin} to PATH, then run`} "prompt-run --doctor".`);
});
