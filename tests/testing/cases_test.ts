import { assert, assertEquals, assertMatch, assertStringIncludes, assertThrows } from "@std/assert";
import * as fc from "fast-check";
import { describeError, PromptRunError } from "../../lib/base/mod.ts";
import { readCases } from "../../lib/testing/cases.ts";
import { readTakes } from "../../lib/testing/recording.ts";
import { scratchProject } from "../support/project.ts";
import { checkProperty } from "../support/property.ts";

const fileOf = (text: string) =>
  ({ path: "t.test.yaml", origin: "project", read: () => text }) as const;

Deno.test("each expectation can pass and can fail, with no model", async () => {
  const answer = { risk: 1, note: "a.js:1: warning: Odd" };
  const pairs = {
    verdict: ["pass", "fail"],
    contains: ["Odd", "Even"],
    lacks: ["Even", "Odd"],
    matches: ["(?i)odd", "^Odd"],
    that: ["data.risk == 1 && result.verdict == 'pass'", "data.gone == 1"],
    prompt: [{ contains: "Rate COPIED for me" }, { lacks: "COPIED" }],
    files: [{ "a.js": "one" }, { "a.js": { lacks: "one" } }],
    changed: [[], ["a.js"]],
    run: ["grep -q one a.js", "false"],
    findings: [[], [{ path: "a.js" }]],
  };
  const given = {
    args: { who: "me" },
    providers: { clipboard: "COPIED" },
    files: { "a.js": "one" },
    answer: ["Not JSON", answer],
  };
  const cases = Object.entries(pairs).flatMap(([key, values]) =>
    values.map((value, at) => ({ name: `${key} ${at}`, ...given, expect: { [key]: value } }))
  );
  await using project = await scratchProject({
    files: {
      "prompts/commands/t.md":
        "---\nfail_if: data.risk > 3\ncontext_providers: [clipboard]\n---\nRate {{clip}} for {{who}}",
      "prompts/commands/t.test.yaml": JSON.stringify({ cases }),
    },
  });
  const { stdout, stderr } = await project.run(["--test", "--json", "--trust"]);
  assertEquals(
    JSON.parse(stdout || stderr).map((each) => `${each.case} ${each.status}`),
    cases.map(({ name }, at) => `${name} ${at % 2 ? "fail" : "pass"}`),
  );
});

Deno.test("a workflow's branches are tested with scripted answers and a patch", async () => {
  await using project = await scratchProject({
    files: {
      "prompts/workflows/change.patch": "--- a/a.js\n+++ b/a.js\n@@ -1 +1 @@\n-one\n+two\n",
      "prompts/workflows/review.test.yaml": `cases:
  - { name: all pass, files: &files { a.js: "one\\n" }, patch: change.patch, answer: "VERDICT: PASS", expect: { verdict: pass, prompt: { contains: +two } } }
  - { name: one fails, files: *files, patch: change.patch, answer: ["VERDICT: FAIL", "VERDICT: PASS"], expect: { verdict: fail } }
  - { name: no change, answer: "VERDICT: PASS", expect: { lacks: FAIL } }
`,
    },
  });
  assertMatch(
    (await project.run(["--test"])).stdout,
    /all pass +pass\n +one fails +pass\n +no change +fail[^]*nothing to do/,
  );
});

Deno.test("a faulty test file is refused with its line", () => {
  const faults = {
    "cases:\n- name: a\n  expect: { contains: x }\n- name: b\n  expect:\n    contians: x": [
      6,
      'Did you mean "contains"',
    ],
    "cases:\n- name: a\n  expect: { contains: [] }": [2, "checks nothing"],
    "cases:\n- name: a\n  files: { ../x: y }\n  expect: { contains: x }": [2, "no path inside"],
    "cases:\n- name: a\n  files: { .git/config: y }\n  expect: { contains: x }": [
      2,
      "no path inside",
    ],
    "cases:\n- name: a\n  pass: 2\n  expect: { contains: x }": [2, "above"],
    "cases: []": [1, "Cannot find a case"],
    "cases:\n- name: a\n  answer: VERDICT: PASS": [3, "in quotes"],
  };
  for (const [text, [line, cause]] of Object.entries(faults)) {
    const error = assertThrows(() => readCases(fileOf(text)), PromptRunError);
    assertStringIncludes(describeError(error), cause);
    assertEquals(error.details.line, line, text);
  }
});

Deno.test("any test file and any recording is read, or refused in our own words", async () => {
  await using project = await scratchProject({ git: false });
  const key = fc.constantFrom(
    "name",
    "args",
    "files",
    "runs",
    "answer",
    "providers",
    "expect",
    "words",
  );
  const take = {
    case: "a",
    agent: "b",
    model: null,
    asked: {},
    runs: [[{ prompt: ["x"], answer: [["y"]] }]],
  };
  await checkProperty(
    fc.property(
      key,
      fc.constantFrom(...Object.keys(take)),
      fc.jsonValue(),
      (key, takeKey, value) => {
        project.write({
          "r.json": JSON.stringify({ version: 1, takes: [{ ...take, [takeKey]: value }] }),
        });
        for (
          const read of [
            () =>
              readCases(
                fileOf(
                  JSON.stringify({
                    cases: [{ name: "a", expect: { contains: "x" }, [key]: value }],
                  }),
                ),
              ),
            () => readTakes(project.path("r.json")),
          ]
        ) {
          try {
            assertEquals(read().length, 1);
          } catch (error) {
            assert(error instanceof PromptRunError, String(error));
          }
        }
      },
    ),
  );
});

Deno.test("every built-in command has cases that run, and the reviews' are half clean", async () => {
  await using project = await scratchProject();
  project.useCommandAgent("cat > /dev/null; echo VERDICT: PASS");
  const names = JSON.parse((await project.run(["--list", "--kind=command", "--json"])).stdout).map((
    { name },
  ) => name);
  const { stdout, stderr } = await project.run(["--test", "--live", "--json", ...names]);
  const results = JSON.parse(stdout || stderr);
  assertEquals(results.filter(({ status }) => status === "error"), []);
  for (const name of ["dev:pre_commit", "dev:code-review", "dev:check-rules"]) {
    const own = results.filter(({ prompt }) => prompt === name);
    assertEquals([own.length, own.filter(({ status }) => status === "pass").length], [12, 6], name);
  }
  assertEquals(
    (await project.shell("prompt-run --init && prompt-run --check && prompt-run --test")).code,
    0,
  );
});
