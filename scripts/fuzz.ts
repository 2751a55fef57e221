// deno task fuzz [--time 1m] [--seed N] [PART_OF_A_PATH...]
import { join } from "@std/path";
import { parseDuration } from "../lib/base/mod.ts";
import { conclude, denoTest, type Tally, testFiles } from "./suite.ts";
import { main, ROOT, say, scriptArguments } from "./support.ts";

/** How many times its usual number of cases each property gets in a round. */
const FACTOR = 20;

/** The names of a file's property tests, where it holds slow tests too. */
function propertiesIn(file: string): string[] {
  return Deno.readTextFileSync(join(ROOT, file)).split(/^Deno\.test\("/m).slice(1)
    .filter((test) => test.includes("checkProperty(")).map((test) =>
      test.slice(0, test.indexOf('"'))
    );
}

await main(async () => {
  const { _: positionals, ...values } = scriptArguments({ string: ["time", "seed"] });
  const ms = parseDuration(values.time ?? "1m");
  if (ms === undefined) throw new Error(`Cannot use "${values.time}" for --time: write 90s or 10m`);
  if (!/^\d+$/.test(values.seed ?? "0")) throw new Error("--seed takes a whole number");
  const all = testFiles("_test.ts", positionals).filter((file) =>
    !file.startsWith("tests/support/")
  );
  const { pure = [], mixed = [] } = Object.groupBy(
    all,
    (file) =>
      file.endsWith("_property_test.ts")
        ? "pure"
        : propertiesIn(file).length > 0
        ? "mixed"
        : "other",
  );
  const names = mixed.flatMap(propertiesIn).map((name) => name.replace(/[^\w ]/g, "."));
  const calls = [
    ...pure.length > 0 ? [pure] : [],
    ...mixed.length > 0 ? [[`--filter=/${names.join("|")}/`, ...mixed]] : [],
  ];
  if (calls.length === 0) throw new Error("None of these files has a property test");
  const stopAt = performance.now() + ms;
  const rounds: Tally[] = [];
  do {
    const seed = values.seed ?? String(Math.floor(Math.random() * 2 ** 31));
    say(`Round ${rounds.length / calls.length + 1}, seed ${seed}`);
    const env = { FUZZ_SEED: seed, FUZZ_FACTOR: String(FACTOR) };
    for (const args of calls) {
      rounds.push(await denoTest(["--no-check", "--reporter=dot", ...args], env));
    }
    if (rounds.some(({ failed }) => failed > 0)) {
      say(`To repeat it: ${["deno task fuzz --seed", seed, ...positionals].join(" ")}`);
      break;
    }
  } while (values.seed === undefined && performance.now() < stopAt);
  return conclude(rounds);
});
