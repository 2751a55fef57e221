// The rows that run a real CLI against the scripted model, which answers at once.
import { which } from "../../lib/process/mod.ts";
import { type RealAgent, useRealAgents } from "../support/real_agents.ts";
import { sourceCode } from "./local_rows.ts";
import {
  type Bench,
  commandSubject,
  emptySubject,
  interleave,
  median,
  type Row,
  type Subject,
} from "./measure.ts";

const PASS = /VERDICT: PASS/;

/** Stages a change of 20 lines, sets the agent up, and returns a way to find its programs. */
async function stageChange({ project, api }: Bench, agent: RealAgent) {
  api.reset("VERDICT: PASS");
  await useRealAgents(project, api, [agent]);
  project.commit({ "README.md": "A project\n" });
  project.stage({ "src/values.ts": `${sourceCode(2000).split("\n", 20).join("\n")}\n` });
  return (name: string): string => which(name, project.env, project.dir) ?? name;
}

/** The built-in gate, against the call that a hand-written hook would make. */
export function gate(agent: RealAgent, atMost: number): Row {
  return async (bench) => {
    const { project, binary, api } = bench;
    const program = await stageChange(bench, agent);
    const sent = { ours: [] as number[], plain: [] as number[] };
    const counting = (bytes: number[], subject: Subject): Subject => ({
      ...subject,
      async sample() {
        api.reset("VERDICT: PASS");
        const ms = await subject.sample();
        bytes.push(api.requests.reduce((sum, request) => sum + request.bytes, 0));
        return ms;
      },
    });
    const gated = [binary, "dev:pre_commit", "--agent", agent, "--no-cache"];
    const direct = [program(agent), "-p", "Review this change. End with VERDICT: PASS or FAIL."];
    const figures = await interleave(bench.runs(agent === "gemini" ? 9 : 25), [
      counting(
        sent.ours,
        commandSubject(project, `dev:pre_commit on ${agent}`, gated, { expect: PASS }),
      ),
      counting(
        sent.plain,
        commandSubject(project, `${agent} -p`, direct, {
          expect: PASS,
          stdin: project.git("diff", "--staged"),
          env: { GEMINI_CLI_TRUST_WORKSPACE: "true" },
        }),
      ),
    ]);
    const [ours, plain] = figures;
    const [ourBytes, plainBytes] = [median(sent.ours), median(sent.plain)];
    const goals = [
      { label: `Time, gate ÷ ${agent} -p`, value: ours.median / plain.median, atMost },
      {
        label: `Bytes sent, gate ÷ ${agent} -p (${ourBytes} ÷ ${plainBytes})`,
        value: ourBytes / plainBytes,
        atMost: 0.12,
      },
    ];
    return { figures, goals };
  };
}

export const cachedPass: Row = async (bench) => {
  const { project, binary, api } = bench;
  const program = await stageChange(bench, "claude");
  const command = [binary, "dev:pre_commit", "--agent", "claude", "--gate"];
  const figures = await interleave(bench.runs(60), [
    commandSubject(project, "dev:pre_commit, passed before", command, { expect: PASS }),
    emptySubject(bench),
    commandSubject(project, "git diff --staged", [program("git"), "diff", "--staged"], {
      expect: /^diff/,
    }),
  ]);
  if (api.requests.length !== 1) throw new Error("Only the warm-up should have asked the model");
  const [ours, empty, git] = figures;
  const value = (ours.median - git.median) / empty.median;
  return { figures, goals: [{ label: "(Cached pass − git) ÷ empty program", value, atMost: 2 }] };
};

export const chatTurn: Row = async (bench) => {
  const { project, binary, api } = bench;
  const program = await stageChange(bench, "claude");
  api.reset("The answer.");
  /** Each sample is one more turn: from sending a line to the one line that holds `end`. */
  const talk = (label: string, command: string[], line: string, end: string): Subject => {
    const [path = "", ...args] = command;
    const pipes = { stdin: "piped", stdout: "piped", stderr: "null" } as const;
    const child = new Deno.Command(path, { args, ...project.place(), clearEnv: true, ...pipes })
      .spawn();
    const input = child.stdin.getWriter();
    const output = child.stdout.pipeThrough(new TextDecoderStream()).getReader();
    return {
      label,
      async sample() {
        const startedAt = performance.now();
        await input.write(new TextEncoder().encode(`${line}\n`));
        for (let seen = ""; !seen.includes(end);) {
          const { value } = await output.read();
          if (value === undefined) throw new Error(`${label} ended, having printed:\n${seen}`);
          seen += value;
        }
        return performance.now() - startedAt;
      },
    };
  };
  const streams = ["--input-format=stream-json", "--output-format=stream-json", "--verbose"];
  const message = JSON.stringify({ type: "user", message: { role: "user", content: "Go on." } });
  const figures = await interleave(bench.runs(40), [
    talk("a turn of --chat", [binary, "--chat", "--agent", "claude"], "Go on.", "The answer."),
    talk("a turn of claude", [program("claude"), "-p", ...streams], message, '"type":"result"'),
  ]);
  const [ours, plain] = figures;
  const value = ours.median - plain.median;
  return { figures, goals: [{ label: "Milliseconds added to a chat turn", value, atMost: 20 }] };
};
