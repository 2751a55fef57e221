// The rows that start no agent.
import { commandSubject, emptySubject, interleave, type Row } from "./measure.ts";
import { condaSubjects, dotpromptSubject, RENDERED } from "./peers.ts";

const PROMPT = `---
description: Explain a topic
access: none
args:
  - name: topic
    description: What to explain
    required: true
---
Explain {{topic}} in one paragraph.
`;

/** Source code of about `bytes`, in which every line differs. */
export function sourceCode(bytes: number, name = "value"): string {
  let text = "";
  for (let line = 0; text.length < bytes; line++) {
    text += `export const ${name}${line} = compute("item-${line}", { retries: ${line % 7} });\n`;
  }
  return text;
}

export const dryRun: Row = async (bench) => {
  const { project, binary } = bench;
  project.write({ "prompts/commands/topic.md": PROMPT });
  const command = [binary, "topic", "topic=closures", "--dry-run"];
  const figures = await interleave(bench.runs(60), [
    commandSubject(project, "prompt-run --dry-run", command, { expect: RENDERED }),
    emptySubject(bench),
    await dotpromptSubject(project),
    ...await condaSubjects(bench),
  ]);
  const [ours, empty, dotprompt] = figures;
  const goals = [
    { label: "--dry-run ÷ empty program", value: ours.median / empty.median, atMost: 1.2 },
    { label: "dotprompt ÷ --dry-run", value: dotprompt.median / ours.median, atLeast: 3 },
  ];
  return { figures, goals };
};

export const geminiHook: Row = async (bench) => {
  const { project, binary } = bench;
  const stdin = JSON.stringify({
    session_id: crypto.randomUUID(),
    transcript_path: project.path("transcript.jsonl"),
    cwd: project.dir,
    hook_event_name: "BeforeAgent",
    prompt: "Why does this test fail?",
  });
  const figures = await interleave(bench.runs(100), [
    commandSubject(project, "prompt-run --hook gemini", [binary, "--hook", "gemini"], {
      stdin,
      expect: /^(\{\})?\s*$/,
    }),
    emptySubject(bench),
  ]);
  const [ours, empty] = figures;
  const value = ours.median / empty.median;
  return { figures, goals: [{ label: "Gemini hook ÷ empty program", value, atMost: 1.15 }] };
};

/** `--list` or `--check` over many prompts, each with metadata of its own. */
export function manyPrompts(action: "--list" | "--check"): Row {
  return async (bench) => {
    const { project, binary } = bench;
    const over = (size: number) => {
      const cwd = `../${size}`;
      for (let index = 0; index < size; index++) {
        const path = `${cwd}/prompts/commands/group${index % 50}/prompt${index}.md`;
        project.write({ [path]: PROMPT.replace("a topic", `topic number ${index}`) });
      }
      // The warning shows that --check reached the last folder.
      const last = "---\ndescription: Last\ndescripton: x\n---\nText\n";
      project.write({ [`${cwd}/prompts/commands/zz/last.md`]: last });
      const label = `${action}, ${size.toLocaleString("en")} prompts`;
      return commandSubject(project, label, [binary, action], { cwd, expect: /zz[:/]last/ });
    };
    const figures = await interleave(bench.runs(9), [over(2000), over(20000), emptySubject(bench)]);
    const [few, many, empty] = figures;
    const goals = [
      { label: `${few.label} ÷ empty program`, value: few.median / empty.median, atMost: 10 },
      { label: `${action}, 20,000 ÷ 2,000`, value: many.median / few.median, atMost: 12 },
    ];
    return { figures, goals };
  };
}

export const bigDiff: Row = async (bench) => {
  const { project, binary } = bench;
  const over = (megabytes: number) => {
    const cwd = project.path(`../${megabytes}`);
    for (let file = 0; file < megabytes * 10; file++) {
      project.write({ [`${cwd}/src/file${file}.ts`]: sourceCode(100_000, `file${file}_`) });
    }
    project.write({ [`${cwd}/zz.ts`]: `const key = "AKIA${"Q7".repeat(8)}";\n` });
    project.git("-C", cwd, "init", "--quiet");
    project.git("-C", cwd, "add", "--all");
    const command = [binary, "dev:pre_commit", "--dry-run", "--max-parts=100"];
    const label = `--dry-run, ${megabytes} MB diff`;
    return commandSubject(project, label, command, { cwd, expect: /\[REDACTED:/ });
  };
  const figures = await interleave(bench.runs(7), [over(2), over(20)]);
  const [small, large] = figures;
  const goals = [
    { label: "Peak MB for a 20 MB diff", value: large.peakMb, atMost: 400 },
    { label: "Time, 20 MB diff ÷ 2 MB", value: large.median / small.median, atMost: 10 },
  ];
  return { figures, goals };
};
