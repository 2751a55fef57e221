import { assertEquals, assertMatch, assertNotMatch } from "@std/assert";
import type { Project } from "../support/project.ts";
import { eventually } from "../support/wait.ts";
import { gate, obedientProject, promptsOf, sequence, workflow } from "./support.ts";

const HANG = "touch here; until [ -e go ]; do sleep 0.05; done";

async function killedAt(project: Project, args: string[], signal: Deno.Signal = "SIGKILL") {
  const running = project.spawn(args);
  await eventually(() => project.exists("here"), () => "the step to start");
  running.kill(signal);
  const outcome = await running.done;
  project.write({ go: "" });
  return outcome;
}

Deno.test("a workflow killed in its third state goes on there, with its variables and conversation", async () => {
  const text = sequence([
    'Shell "echo one >> ran; echo {{topic}}" with result="first"',
    'Execute prompt "ask" with order="say second"',
    `Shell "${HANG}"`,
    'Execute prompt "ask" with order="say {{first}} {{topic}}"',
  ], "parameters: [{ name: topic, required: true }]");
  await using project = await obedientProject({ "prompts/workflows/w.md": text });
  await killedAt(project, ["w", "topic=caches"]);
  project.write({ "prompts/workflows/w.md": `${text}\n` });
  assertMatch((await project.run(["w", "--resume"])).stderr, /it has changed since/);
  project.write({ "prompts/workflows/w.md": text });
  assertMatch(
    (await project.run(["w", "topic=other", "--resume"])).stderr,
    /no run of it with these arguments/,
  );
  const { code, stdout, stderr } = await project.run(["w", "--resume"]);
  assertEquals(
    [code, stdout, project.read("ran")],
    [0, "second\n\ncaches caches\n", "one\n"],
    stderr,
  );
  assertEquals(promptsOf(project).length, 2);
  assertMatch(promptsOf(project)[1]!, /Assistant: second/);
  assertMatch((await project.run(["w", "--resume"])).stderr, /no run of it has stopped/);
});

Deno.test("in forks and loops only the step that failed runs again, and a failure prints the command", async () => {
  await using project = await obedientProject({
    "prompts/workflows/w.md": workflow(
      `state f <<fork>>\nstate j <<join>>\n[*] --> f\nf --> a\nf --> b\na --> j\nb --> c: failure\nc --> j\nj --> d\nd --> d: exit_code == 1\nd --> [*]: success`,
      `a: Shell "echo >> a"\nb: Shell "echo >> b; false"\nc: Shell "echo >> c; test -e go"\nd: Shell "echo >> d; test $(wc -l < d) -gt 2"`,
    ),
  });
  const failed = await project.run(["w"]);
  assertEquals(failed.code, 1);
  assertMatch(failed.stderr, /To go on from there: prompt-run w --resume/);
  assertEquals((await project.run(["w", "--resume"])).code, 1);
  project.write({ go: "" });
  const { code, stderr } = await project.run(["w", "--resume"]);
  assertEquals(
    [code, ...[..."abcd"].map((name) => project.read(name).length)],
    [0, 1, 1, 3, 3],
    stderr,
  );
  assertNotMatch(stderr, /--resume/);
});

Deno.test("a gate's pass is not carried over to a change that it has not seen", async () => {
  await using project = await obedientProject({
    "prompts/commands/file.md": gate("!`cat order`"),
    "prompts/workflows/w.md": sequence(['Execute prompt "file"', `Shell "${HANG}"`]),
    order: "say VERDICT: PASS",
  });
  assertMatch(
    (await killedAt(project, ["w", "--gate"], "SIGINT")).stderr,
    /prompt-run w --gate --resume/,
  );
  project.write({ order: "say VERDICT: FAIL" });
  const { code, stderr } = await project.run(["w", "--gate", "--resume"]);
  assertEquals(code, 1);
  assertMatch(stderr, /may no longer hold/);
});

Deno.test("a variable that doubles in a loop stops at a stated limit", async () => {
  await using project = await obedientProject({
    "prompts/workflows/w.md": workflow(
      "[*] --> a\na --> b\nb --> b: success\nb --> [*]: x == 'never'",
      'a: Set x="abcdefgh"\nb: Set x="{{x}}{{x}}"',
    ),
  });
  const { code, stderr } = await project.run(["w"]);
  assertEquals(code, 1);
  assertMatch(stderr, /Cannot set "x": it would hold more than 16 MiB/);
});

Deno.test("a resumed gate is held to today's rules, and to today's files", async () => {
  await using project = await obedientProject({
    "prompts/workflows/w.md": sequence([
      'Execute prompt "judge" with order="say RISK|VERDICT: PASS"',
      'Shell "test -e go"',
    ]),
  });
  project.commit({ "a.txt": "one" });
  await project.run(["w", "--gate"]);
  project.write({ go: "", "a.txt": "two" });
  assertMatch(
    (await project.run(["w", "--gate", "--resume"])).stderr,
    /as a gate: tracked files have changed/,
  );
  project.write({
    "prompts/commands/judge.md": gate("{{order}}").replace("^VERDICT: FAIL", "RISK"),
  });
  assertEquals((await project.run(["w", "--resume"])).code, 1);
});
