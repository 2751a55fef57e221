import { assertEquals, assertStringIncludes } from "@std/assert";
import { obedientProject, promptsOf, run, workflow } from "./support.ts";

/** A fork into `a` and `b`, between the states `before` and `j`. */
const fork = (actions: string, fromJoin = "j --> [*]", header = "") =>
  workflow(
    `state f <<fork>>\nstate j <<join>>\n[*] --> before\nbefore --> f\nf --> a\nf --> b\na --> j\nb --> j\n${fromJoin}`,
    actions,
    header,
  );
const awaits = (file: string) => `until test -f ${file}; do sleep 0.02; done`;
const judge = (order: string) => `Execute prompt "judge" with order="${order}"`;

Deno.test("branches run at once, see what came before but not each other, and merge in order", async () => {
  await using project = await obedientProject();
  // Neither can finish unless the other has started, and the first finishes last.
  const { text, message, streamed } = await run(
    project,
    fork(
      `before: Execute prompt "ask" with order="say EARLIER"
     a: Execute prompt "ask" with order="sh touch a; ${
        awaits("b")
      }; sleep 0.1; echo ALPHA" result="x"
     b: Execute prompt "ask" with order="sh ${awaits("a")}; touch b; echo BETA" result="x"
     j: Execute prompt "ask" with order="say x is {{ x }}"`,
    ),
    { options: { timeoutMs: 60_000 } },
  );
  assertEquals([message, text], ["", "EARLIER\n\nALPHA\n\nBETA\n\nx is BETA"]);
  assertEquals(streamed.split(/\n+/).filter(Boolean), [
    "EARLIER",
    "ALPHA",
    "BETA",
    "x is BETA",
  ]);
  const heard = promptsOf(project).map((prompt) =>
    ["EARLIER", "ALPHA", "BETA"].filter((word) => prompt.includes(word)).join()
  );
  assertEquals(heard.sort(), ["EARLIER", "EARLIER,ALPHA", "EARLIER,ALPHA,BETA", "EARLIER,BETA"]);
});

Deno.test("a branch that leaves a variable alone does not undo the other's change", async () => {
  await using project = await obedientProject();
  const { notes } = await run(
    project,
    fork('before: Set x=old\na: Set x=new\nb: Log "b: {{ x }}"\nj: Log "j: {{ x }}"'),
  );
  assertEquals(notes, ["b: old", "j: new"]);
});

Deno.test("branches may loop and fork again", async () => {
  await using project = await obedientProject();
  const { notes, message } = await run(
    project,
    workflow(
      `state f <<fork>>\nstate g <<fork>>\nstate j <<join>>\nstate k <<join>>
     [*] --> f\nf --> a\nf --> g\na --> a: n < 3\na --> j: default
     g --> b\ng --> c\nb --> k\nc --> k\nk --> j\nj --> [*]`,
      'a: Set n="{{ n | plus: 1 }}"\nb: Set b=2\nc: Set c=1\nj: Log "{{ n }}{{ b }}{{ c }}"',
    ),
  );
  assertEquals([message, notes], ["", ["321"]]);
});

Deno.test("a later branch's success never covers an earlier one's failure", async () => {
  await using project = await obedientProject();
  const gates = `a: ${judge("say a.ts:1: major: bad|VERDICT: FAIL")}\nb: ${
    judge("say fine|**VERDICT: PASS**|VERDICT: PASS")
  }`;
  const failed = await run(project, fork(`${gates}\nj: Log "skipped"`));
  assertEquals([failed.verdict, failed.message, failed.notes], ["fail", "", []]);
  assertEquals(
    failed.text,
    "## a: FAIL\n\na.ts:1: major: bad\n\n## b: PASS\n\nfine\n\nVERDICT: FAIL",
  );
  const cases: [string, string][] = [[gates, 'result.verdict == "pass"'], [
    'a: Shell "false"\nb: Shell "true"',
    "exit_code == 0",
  ]];
  for (const [actions, label] of cases) {
    const { states } = await run(
      project,
      fork(actions, `j --> yes: ${label}\nj --> no: default\nyes --> [*]\nno --> [*]`),
    );
    assertEquals(states.at(-1), "no");
  }
  const died = await run(project, fork(`a: ${judge("die")}\nb: ${judge("say VERDICT: PASS")}`));
  assertEquals([died.ok, died.verdict, died.text], [false, null, "## b: PASS"]);
  assertStringIncludes(died.message, "the agent broke");
});

Deno.test("an Abort in one branch stops the other", async () => {
  await using project = await obedientProject();
  const { message } = await run(project, fork('a: Shell "sleep 600"\nb: Abort "enough"'));
  assertStringIncludes(message, "Aborted: enough");
  await project.assertNothingLeft();
});

Deno.test("--fail-open forgives an agent's time-out, but no rejection beside it", async () => {
  await using project = await obedientProject();
  const stalls = `a: ${judge("sh sleep 600")}`;
  const options = { failOpen: true, timeoutMs: 50 };
  const forgiven = await run(project, fork(`${stalls}\nb: Shell "true"`), { options });
  assertEquals([forgiven.ok, forgiven.skipped, forgiven.verdict], [true, "outage", null]);
  assertEquals((await run(project, fork(`${stalls}\nb: Shell "false"`), { options })).ok, false);
  assertEquals(
    (await run(project, fork('a: Shell "sleep 600" with timeout=0.05'), { options })).ok,
    false,
  );
});

Deno.test("branches ask their questions one at a time", async () => {
  await using project = await obedientProject();
  const log: string[] = [];
  const waitForUser = async (message: string) => {
    log.push(`ask ${message}`);
    await new Promise((resolve) => setTimeout(resolve, 20));
    log.push(`got ${message}`);
  };
  await run(
    project,
    fork('a: Wait for user "a"\nb: Wait for user "b"'),
    {},
    project.context({ interaction: { waitForUser } }),
  );
  assertEquals(log, ["ask a", "got a", "ask b", "got b"]);
});
