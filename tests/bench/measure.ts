import { isFile } from "../../lib/base/mod.ts";
import type { ModelApi } from "../support/model_api.ts";
import type { Project, StartOptions } from "../support/project.ts";

/** What every row is handed. */
export interface Bench {
  binary: string;
  /** An empty program, compiled in the same way. */
  empty: string;
  /** A fresh project, and a scripted model that nothing uses yet. */
  project: Project;
  api: ModelApi;
  /** How many samples to take of work that usually gets `usual`. */
  runs(usual: number): number;
}

/** Something to time. `sample` does it once, and gives the milliseconds. */
export interface Subject {
  label: string;
  sample(): Promise<number>;
  peakMb?(): Promise<number | undefined>;
}

export interface Figure {
  label: string;
  median: number;
  min: number;
  max: number;
  samples: number;
  peakMb?: number;
}

/** A measured value, and the bound that it should keep. */
export interface Goal {
  label: string;
  value: number | undefined;
  atMost?: number;
  atLeast?: number;
}

export type Row = (bench: Bench) => Promise<{ figures: Figure[]; goals: Goal[] }>;

const TIME = "/usr/bin/time";

/** A command that must succeed and print `expect`, so that a quick failure is never timed. */
export function commandSubject(
  project: Project,
  label: string,
  command: readonly string[],
  options: Omit<StartOptions, "stdin"> & { expect: RegExp; stdin?: string },
): Subject {
  const place = project.place(options);
  const input = new TextEncoder().encode(options.stdin);
  const once = async ([program = "", ...args]: readonly string[]) => {
    const startedAt = performance.now();
    const stdin = input.length > 0 ? "piped" : "null";
    const pipes = { stdin, stdout: "piped", stderr: "piped" } as const;
    const child = new Deno.Command(program, { args, ...place, clearEnv: true, ...pipes }).spawn();
    const [output] = await Promise.all([
      child.output(),
      stdin === "piped" && ReadableStream.from([input]).pipeTo(child.stdin),
    ]);
    const ms = performance.now() - startedAt;
    const [stdout = "", stderr = ""] = [output.stdout, output.stderr]
      .map((bytes) => new TextDecoder().decode(bytes));
    if (!output.success || !options.expect.test(stdout)) {
      const printed = `${stdout.slice(-1000)}${stderr.slice(-1000)}`;
      throw new Error(`${label} exited with ${output.code}, for ${options.expect}:\n${printed}`);
    }
    return { ms, stderr };
  };
  return {
    label,
    sample: async () => (await once(command)).ms,
    async peakMb() {
      if (!isFile(TIME)) return undefined;
      const onMac = Deno.build.os === "darwin";
      const flags = onMac ? ["-l"] : ["-f", "\n%M maximum resident"];
      const { stderr } = await once([TIME, ...flags, ...command]);
      return Number(/(\d+) +maximum resident/.exec(stderr)?.[1]) * (onMac ? 1 : 1024) / 1e6;
    },
  };
}

export function emptySubject({ project, empty }: Bench): Subject {
  return commandSubject(project, "empty compiled program", [empty], { expect: /^$/ });
}

export function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? NaN) + (sorted[Math.ceil(middle)] ?? NaN)) / 2;
}

/** Warms each subject up, then times them in turn, a different one leading each round. */
export async function interleave<const Subjects extends readonly Subject[]>(
  runs: number,
  subjects: Subjects,
): Promise<{ -readonly [Index in keyof Subjects]: Figure }> {
  const tracks = subjects.map((subject) => ({ subject, times: [] as number[] }));
  for (const subject of subjects) await subject.sample();
  for (let round = 0; round < runs; round++) {
    const first = round % tracks.length;
    for (const { subject, times } of [...tracks.slice(first), ...tracks.slice(0, first)]) {
      times.push(await subject.sample());
    }
  }
  const figures: Figure[] = [];
  for (const { subject: { label, peakMb }, times } of tracks) {
    const range = { min: Math.min(...times), max: Math.max(...times) };
    figures.push({
      label,
      median: median(times),
      ...range,
      samples: runs,
      peakMb: await peakMb?.(),
    });
  }
  return figures as { -readonly [Index in keyof Subjects]: Figure };
}
