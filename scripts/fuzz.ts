// deno task fuzz [--time 1m] [--seed N] [PART_OF_A_PATH...]
import { parseDuration } from "../lib/base/mod.ts";
import { conclude, denoTest, type Tally, testFiles } from "./suite.ts";
import { main, say, scriptArguments } from "./support.ts";

/** How many times its usual number of cases each property gets in a round. */
const FACTOR = 20;

await main(async () => {
  const { _: positionals, ...values } = scriptArguments({ string: ["time", "seed"] });
  const ms = parseDuration(values.time ?? "1m");
  if (ms === undefined) throw new Error(`Cannot use "${values.time}" for --time: write 90s or 10m`);
  if (!/^\d+$/.test(values.seed ?? "0")) throw new Error("--seed takes a whole number");
  const files = testFiles("_property_test.ts", positionals);
  const stopAt = performance.now() + ms;
  const rounds: Tally[] = [];
  do {
    const seed = values.seed ?? String(Math.floor(Math.random() * 2 ** 31));
    say(`Round ${rounds.length + 1}, seed ${seed}`);
    const env = { FUZZ_SEED: seed, FUZZ_FACTOR: String(FACTOR) };
    const round = await denoTest(["--no-check", "--reporter=dot", ...files], env);
    rounds.push(round);
    if (round.failed > 0) {
      say(`To repeat it: ${["deno task fuzz --seed", seed, ...positionals].join(" ")}`);
      break;
    }
  } while (values.seed === undefined && performance.now() < stopAt);
  return conclude(rounds);
});
