// The rows about many runs: batches, the log and prompt tests. Their agent is a shell script.
import { join } from "@std/path";
import { filesBelow } from "../../lib/base/mod.ts";
import { programPath } from "../support/project.ts";
import { commandSubject, emptySubject, interleave, type Row } from "./measure.ts";

const linesUpTo = (amount: number): string =>
  Array.from({ length: amount }, (_, at) => `item${at}\n`).join("");

export const batch: Row = async (bench) => {
  const { project, binary } = bench;
  project.write({ "prompts/commands/say.md": "{{item}}" });
  project.useCommandAgent("sleep 0.2; cat");
  const options = { stdin: linesUpTo(200), expect: /item199/ };
  const xargs = [programPath("xargs") ?? "", "-P8", "-I{}", binary, "say", "item={}"];
  const figures = await interleave(bench.runs(3), [
    commandSubject(project, "200 items of 200 ms, --jobs 8", [
      binary,
      "--each",
      "-",
      "say",
      "--jobs=8",
    ], options),
    commandSubject(project, "the same by xargs -P8", xargs, options),
  ]);
  const [ours, theirs] = figures;
  const goals = [
    { label: "Batch ÷ ideal time", value: ours.median / (200 * 200 / 8), atMost: 1.15 },
    { label: "Batch ÷ xargs -P8", value: ours.median / theirs.median, atMost: 1 },
  ];
  return { figures, goals };
};

export const batchMemory: Row = async ({ project, binary }) => {
  project.write({ "prompts/commands/say.md": "{{item}}" });
  project.useCommandAgent("exec cat");
  const peakFor = (items: number): Promise<number | undefined> | undefined =>
    commandSubject(project, "", [binary, "--each", "-", "say", "--jobs=8"], {
      stdin: linesUpTo(items),
      expect: new RegExp(`item${items - 1}`),
    }).peakMb?.();
  const [few, many] = [await peakFor(2000), await peakFor(20_000)];
  const label = `Peak memory, 20,000 items ÷ 2,000 (${many?.toFixed(0)} ÷ ${few?.toFixed(0)} MB)`;
  return { figures: [], goals: [{ label, value: few && many && many / few, atMost: 1.5 }] };
};

export const runLog: Row = async (bench) => {
  const { project, binary } = bench;
  project.write({ "prompts/commands/say.md": "Hello" });
  project.useCommandAgent("exec cat");
  const [logged, unlogged] = await interleave(bench.runs(100), [
    commandSubject(project, "a run", [binary, "say"], { expect: /Hello/ }),
    commandSubject(project, "a run with --no-log", [binary, "--no-log", "say"], {
      expect: /Hello/,
    }),
  ]);
  const state = join(project.home, ".local/state/prompt-run");
  const path = join(state, filesBelow(state).find((name) => name.endsWith(".jsonl")) ?? "");
  project.write({ [path]: `${project.read(path).split("\n")[0]}\n`.repeat(100_000) });
  const [summed, empty] = await interleave(bench.runs(9), [
    commandSubject(project, "--log --by day, 100,000 runs", [binary, "--log", "--by", "day"], {
      expect: /100,?000/,
    }),
    emptySubject(bench),
  ]);
  const goals = [
    { label: "Milliseconds that logging adds", value: logged.median - unlogged.median, atMost: 3 },
    { label: `${summed.label} ÷ empty program`, value: summed.median / empty.median, atMost: 25 },
  ];
  return { figures: [logged, unlogged, summed, empty], goals };
};

export const replay: Row = async (bench) => {
  const { project, binary } = bench;
  const cases = Array.from(
    { length: 200 },
    (_, at) => ({ name: `case ${at}`, args: { item: `x${at}` }, expect: { contains: [`x${at}`] } }),
  );
  project.write({
    "prompts/commands/say.md": "{{item}}",
    "prompts/commands/say.test.yaml": JSON.stringify({ cases }),
  });
  project.useCommandAgent("exec cat");
  await project.exec([binary, "--test", "--record"]);
  const figures = await interleave(bench.runs(9), [
    commandSubject(project, "--test, 200 recorded cases", [binary, "--test"], {
      expect: /200 passed/,
    }),
    emptySubject(bench),
  ]);
  const [ours, empty] = figures;
  return {
    figures,
    goals: [{
      label: `${ours.label} ÷ empty program`,
      value: ours.median / empty.median,
      atMost: 20,
    }],
  };
};
