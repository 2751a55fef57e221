import { assertEquals, assertStringIncludes } from "@std/assert";
import { obedientProject, run, sequence, workflow } from "./support.ts";

const EXITS_3 = 'Shell "echo out; echo why >&2; exit 3"';
const REJECTS = 'Execute prompt "judge" with order="say bad|VERDICT: FAIL"';
const PASSES = 'Execute prompt "judge" with order="say VERDICT: PASS"';
const DIES = 'Execute prompt "judge" with order="die"';

/** The state `a`, with an edge of each label to the states `e0`, `e1` and so on. */
const choice = (action: string, labels: string[]) =>
  workflow(
    `[*] --> a\n${
      labels.map((label, at) => `a --> e${at}${label && ": "}${label}\ne${at} --> [*]`).join("\n")
    }`,
    `a: ${action}`,
    "parameters: [{name: speed, default: fast}]",
  );

Deno.test("a failure takes only an edge that is written for it", async () => {
  await using project = await obedientProject();
  const cases: [action: string, labels: string[], taken: string | undefined][] = [
    [EXITS_3, [""], undefined],
    [EXITS_3, ["default"], undefined],
    [EXITS_3, ["success"], undefined],
    [EXITS_3, ['speed == "fast"', "default"], undefined],
    [EXITS_3, ["always"], "e0"],
    [EXITS_3, ["", "failure"], "e1"],
    [EXITS_3, ["default", "failure"], "e1"],
    [EXITS_3, ["success", "default"], "e1"],
    [EXITS_3, ["exit_code == 0", 'speed == "fast"'], "e1"],
    [EXITS_3, ['stderr.contains("why")'], "e0"],
    ['Shell "sleep 600" with timeout=0.05', ["exit_code == 124"], "e0"],
    [REJECTS, [""], undefined],
    [REJECTS, ['result.verdict == "pass"', 'result.verdict == "fail"'], "e1"],
    [DIES, ['result.content.contains("BAD")', "default"], undefined],
    [DIES, ['result.verdict != "fail"'], undefined],
    [DIES, ["success", "default"], undefined],
    [DIES, ["success", "on error"], "e1"],
    [DIES, ['is_error && result.content == ""'], "e0"],
    ['Shell "true" with working_dir="nowhere"', ["exit_code == 0", "default"], undefined],
    ['Set type="bug"', ['type == "feature"', 'type == "bug" && type(1) == int'], "e1"],
    [PASSES, ["failure", "success", "default"], "e1"],
    ['Set x="file READY/[exec]"', ['x.contains("READY/[")', "default"], "e0"],
    ['Shell "echo a; echo OK"', [
      'stdout.matches("^ok")',
      'stdout.matches("^OK")',
      'stdout.matches("(?im)^ok$")',
    ], "e2"],
  ];
  for (const [action, labels, taken] of cases) {
    const { states, ok } = await run(project, choice(action, labels));
    assertEquals(
      [states[0], states[1], ok],
      ["a", taken, taken !== undefined],
      `${action} ${labels}`,
    );
  }
});

Deno.test("a failed command with no edge says where, why and with what output", async () => {
  await using project = await obedientProject();
  const { message, verdict, events } = await run(project, sequence([EXITS_3, 'Log "never"']));
  assertEquals(
    message,
    'prompts/workflows/w.md:11: The command of "s1" exited with status 3:\n  out\n  why',
  );
  assertEquals(verdict, "fail");
  assertEquals(events.flatMap((event) => event.type === "state" ? event.status : []), [
    "started",
    "failed",
  ]);
});

Deno.test("a state with no action decides for the one before it, and a choice's action runs", async () => {
  await using project = await obedientProject();
  const via = (label: string, action = "") =>
    workflow(
      `state d <<choice>>\n[*] --> a\na --> d\nd --> x: ${label}\nd --> y: default\nx --> [*]\ny --> [*]`,
      `a: ${EXITS_3}\nd: ${action}`,
    );
  assertEquals((await run(project, via("exit_code == 0"))).states, ["a", "d", "y"]);
  assertEquals((await run(project, via("1 == 2"))).states, ["a"]);
  assertEquals((await run(project, via("exit_code == 0", 'Log "x"'))).states, ["a"]);
  const acts = via("n == 1", "Set n=1").replace(EXITS_3, 'Log "x"');
  assertEquals((await run(project, acts)).states, ["a", "d", "x"]);
});

Deno.test("is_error stays set, and success tells of the last action", async () => {
  await using project = await obedientProject();
  const text = workflow(
    "[*] --> a\na --> b: failure\nb --> [*]: is_error && success && !failure",
    `a: ${EXITS_3}\nb: Log "x"`,
  );
  assertEquals((await run(project, text)).ok, true);
});

Deno.test("no matching edge, and a condition that cannot be evaluated, fail at their line", async () => {
  await using project = await obedientProject();
  assertStringIncludes(
    (await run(project, choice("Set x=1", ["x == 2"]))).message,
    'w.md:8: No edge out of "a" applies',
  );
  const broken = await run(project, choice('Log "x"', ['result.verdict == "fail"', "default"]));
  assertStringIncludes(broken.message, "w.md:8: Cannot use the condition");
  const slow = await run(
    project,
    choice(`Set x="${"a".repeat(50)}!"`, ['x.matches("^(a+)+$")', "default"]),
  );
  assertStringIncludes(slow.message, "backtracks too much");
});

Deno.test("a loop stops at the limit, which no edge and no sub-workflow escapes", async () => {
  const loop = workflow("[*] --> a\na --> [*]: failure\na --> a", "a: Set x=1");
  await using project = await obedientProject({ "prompts/workflows/loop.md": loop });
  const { states, message } = await run(project, loop);
  assertEquals(states.length, 100);
  assertStringIncludes(message, "--max-steps");
  const outer = await run(project, choice('Run workflow "loop"', ["always"]), {
    options: { maxSteps: 3 },
  });
  assertEquals([outer.states, outer.ok], [["a", "a/a", "a/a"], false]);
  assertEquals(
    (await run(project, sequence(["Set x=1", "Set x=2"]), { options: { maxSteps: 2 } })).ok,
    true,
  );
});

Deno.test("a workflow passes only when each gate's latest run did", async () => {
  await using project = await obedientProject();
  const retry = workflow(
    "[*] --> a\na --> [*]: success\na --> fix: failure\nfix --> a",
    `a: Execute prompt "judge" with order="sh test -f fixed && echo VERDICT: PASS || echo VERDICT: FAIL"
     fix: Shell "touch fixed"`,
  );
  const around = workflow("[*] --> [*]: 1 == 1\n[*] --> a: default\na --> [*]", `a: ${PASSES}`);
  const cases: [text: string, plain: unknown[], gated: unknown[]][] = [
    [sequence([PASSES, PASSES]), ["pass", true], ["pass", true]],
    [sequence([PASSES, REJECTS]), ["fail", false], ["fail", false]],
    [sequence([PASSES, EXITS_3]), ["fail", false], ["fail", false]],
    [sequence([PASSES, DIES]), [null, false], [null, false]],
    [retry, ["pass", true], ["pass", true]],
    [choice(REJECTS, ["always"]), [null, true], ["fail", false]],
    [choice(DIES, ["always"]), [null, true], [null, false]],
    [around, [null, true], [null, false]],
  ];
  for (const [text, plain, gated] of cases) {
    for (const [gate, expected] of [[false, plain], [true, gated]] as const) {
      const { verdict, ok } = await run(project, text, { options: { gate } });
      assertEquals([verdict, ok], expected, `gate: ${gate}\n${text}`);
    }
  }
  const refused = await run(
    project,
    sequence(['Execute prompt "ask" with order="say VERDICT: PASS"']),
    { options: { gate: true } },
  );
  assertStringIncludes(refused.message, "--gate needs a workflow that gives a verdict");
  assertEquals(refused.states, []);
});

Deno.test("what users may not invoke is refused, and hidden in a chat", async () => {
  await using project = await obedientProject({
    "prompts/workflows/inner.md": sequence(['Log "hello"'], "user-invocable: false"),
  });
  const refused = await project.run(["inner"]);
  assertEquals(refused.code, 1);
  assertStringIncludes(refused.stderr, "user-invocable: false");
  const { stdout, stderr } = await project.run(["--chat"], { stdin: "/help\n" });
  assertEquals((stdout + stderr).match(/\/(ask|inner|review:security|plan:steps)\b/g), ["/ask"]);
});
