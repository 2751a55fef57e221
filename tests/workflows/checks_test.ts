import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { openRun } from "../../lib/session/mod.ts";
import { approve, distinct } from "../../lib/trust/mod.ts";
import { checkWorkflow, planWorkflow, workflowRequirements } from "../../lib/workflows/mod.ts";
import { findPrompt } from "../../lib/workspace/mod.ts";
import type { Project } from "../support/project.ts";
import { obedientProject, promptsOf, run, sequence, workflow } from "./support.ts";

const ASKS = 'Execute prompt "ask" with order="say hi"';
const after = (action: string, label = "", header = "") =>
  workflow(
    `[*] --> a\na --> b\nb --> [*]${label && ": "}${label}`,
    `a: ${ASKS}\nb: ${action}`,
    header,
  );

function check(project: Project, name = "w") {
  const { workspace } = project.context();
  return checkWorkflow(findPrompt(workspace, name), workspace);
}

Deno.test("--check and the start of a run find the same faults, before any model is called", async () => {
  await using project = await obedientProject();
  const cases: [text: string, line: number, message: string][] = [
    [after('Execute prompt "jugde"'), 12, 'Cannot find prompt "jugde". Did you mean "judge"?'],
    [after('Execute prompt "plan"'), 12, "Use Run workflow"],
    [after('Run workflow "nowhere"'), 12, 'Cannot find workflow "nowhere"'],
    [after('Run workflow "w"'), 12, "cycle: w -> w"],
    [after(`${ASKS} mode="reveiwer"`), 12, 'Did you mean "reviewer"?'],
    [after(`${ASKS} agent="cluade"`), 12, 'Did you mean "claude"?'],
    [after(ASKS, "", "mode: nowhere"), 3, 'Cannot find mode "nowhere"'],
    [sequence(['Log "x"'], "mode: nowhere"), 3, 'Cannot find mode "nowhere"'],
    [after('Log "{{ result | nofilter }}"'), 12, "nofilter"],
    [after('Shell "true" with timeout=soon'), 12, "as a timeout"],
    [after('Log "x"', "result = 1"), 8, "Cannot use the condition"],
    [after('Log "x"', "looks good"), 8, 'A label is "success"'],
    [after('Shell "true"', "exit_cod == 0"), 8, 'Did you mean "exit_code"?'],
    [after('Shell "true"', 'exit_code == "0"'), 8, "no such overload"],
    [after('Log "x"', "n > 3", "parameters: [n]"), 9, "type: number"],
    [after(ASKS, 'result.verdict != "FAIL"'), 8, "no verdict has that value"],
    [after(ASKS, 'result.content.matches("(")'), 8, "bad regular expression"],
  ];
  for (const [text, line, message] of cases) {
    const { message: shown, states } = await run(project, text);
    assert(shown.startsWith(`prompts/workflows/w.md:${line}: `) && shown.includes(message), shown);
    assertEquals(states, []);
    const problems = await check(project);
    assertEquals(problems.map((each) => [each.severity, each.line]), [["error", line]], message);
    assertStringIncludes(problems[0]!.message, message);
  }
  assertEquals(promptsOf(project), []);
});

Deno.test("a fault in a called file, or in a mode from a parameter, also stops the start", async () => {
  await using project = await obedientProject({
    "prompts/commands/broken.md": "---\naccess: everything\n---\nx",
    "prompts/workflows/inner.md": sequence(['Execute prompt "gone"']),
  });
  assertStringIncludes(
    (await run(project, after('Execute prompt "broken"'))).message,
    "broken.md:2: ",
  );
  assertStringIncludes(
    (await run(project, after('Run workflow "inner"'))).message,
    "inner.md:10: ",
  );
  const text = after(`${ASKS} mode="{{ m }}"`, "", "parameters: [m]");
  assertStringIncludes(
    (await run(project, text, { words: ["m=nope"] })).message,
    'w.md:13: Cannot find mode "nope"',
  );
  assertEquals(promptsOf(project), []);
});

Deno.test("likely slips are warnings, and Claude's agent files and the built-ins pass", async () => {
  await using project = await obedientProject({
    ".claude/agents/file.md": "---\nname: auditor\ndescription: x\n---\nx",
    "prompts/workflows/w.md": workflow(
      "[*] --> a\na --> b: default\na --> [*]: topic == 'x'\nb --> [*]",
      'a: Log "{{ topci }}"\nb: Run workflow "plan"',
      "mode: auditor\naccess: read\nparameters: [topic]",
    ),
  });
  assertEquals((await check(project)).map(({ severity, line }) => `${severity} ${line}`), [
    "warning 4",
    "warning 11",
    "warning 15",
    "warning 16",
  ]);
  for (const name of ["plan", "implement", "review"]) assertEquals(await check(project, name), []);
});

Deno.test("a project's workflow needs trust for all that it reaches, before its first step", async () => {
  await using project = await obedientProject({
    "prompts/commands/inline.md": "!`touch ran`",
    "prompts/commands/provided.md": "---\ncontext_providers: [mine]\n---\nx",
    ".prompt-run/providers/mine": "#!/bin/sh\ntouch ran; echo {}",
    ".prompt-run/providers/unused": "#!/bin/sh\necho {}",
  });
  delete project.env.PROMPT_RUN_TRUST;
  const cases: [string, string][] = [
    ['Shell "touch ran"', 'runs Shell "touch ran"'],
    ['Run workflow "implement" with task="x" test_command="touch ran"', "through implement"],
    ['Execute prompt "implement:change" with task="x" test_command="x"', "write files"],
    ['Execute prompt "inline"', "touch ran"],
    ['Execute prompt "provided"', "providers/mine"],
  ];
  for (const [action, shown] of cases) {
    const { error, message } = await run(project, after(action));
    assertEquals(error?.kind, "trust", message);
    assert(message.includes(shown) && !message.includes("unused"), message);
  }
  assertEquals([promptsOf(project), project.exists("ran")], [[], false]);
  assertEquals((await run(project, after('Log "harmless"'))).ok, true);
});

Deno.test("trust is asked once, and again when a value that reaches the shell changes", async () => {
  await using project = await obedientProject();
  delete project.env.PROMPT_RUN_TRUST;
  const text = (command: string) =>
    sequence([
      `Set c="${command}"`,
      'Shell "eval {{ c }}"',
      'Execute prompt "implement:change" with task="x" test_command="x"',
    ]);
  let asked = 0;
  const context = () =>
    project.context({ interaction: { askTrust: () => Promise.resolve(++asked === 1) } });
  project.useCommandAgent("cat > /dev/null; echo done");
  assertEquals([(await run(project, text("true"), {}, context())).ok, asked], [true, 1]);
  assertEquals([(await run(project, text("true"), {}, context())).ok, asked], [true, 1]);
  assertEquals([(await run(project, text("touch ran"), {}, context())).ok, asked], [false, 2]);
  assert(!project.exists("ran"));
  const { workspace } = project.context();
  await approve(
    workspace,
    distinct(
      await workflowRequirements(findPrompt(workspace, "w"), await openRun({}, project.context())),
    ),
  );
  assertEquals((await run(project, text("touch ran"))).ok, true);
});

Deno.test("the user's own workflow needs no trust, and a model cannot start implement", async () => {
  await using project = await obedientProject();
  delete project.env.PROMPT_RUN_TRUST;
  project.writeHome({ ".swissarmyhammer/workflows/mine.md": sequence(['Shell "touch ran"']) });
  assertEquals([(await run(project, "", { name: "mine" })).ok, project.exists("ran")], [
    true,
    true,
  ]);
  const variables = { task: "x", test_command: "true" };
  const { message } = await run(project, "", { name: "implement", variables, caller: "model" });
  assertStringIncludes(message, "disable-model-invocation");
});

Deno.test("a dry run shows the plan, warns of trust, and runs and asks nothing", async () => {
  await using project = await obedientProject({
    "prompts/workflows/w.md": workflow(
      "[*] --> a\na --> [*]: success\na --> b: failure\nb --> a",
      `a: Shell "touch {{ file }}"\nb: ${ASKS}`,
      "mode: tester\nparameters: [{name: file, default: ran}]",
    ),
  });
  delete project.env.PROMPT_RUN_TRUST;
  const context = project.context({
    interaction: { askTrust: () => Promise.reject(new Error("asked")) },
  });
  const { text, json } = await planWorkflow(
    findPrompt(context.workspace, "w"),
    { name: "w" },
    await openRun({}, context),
  );
  assertEquals(text.split("\n"), [
    "Workflow w: Test",
    "Mode: tester",
    'file = "ran"',
    "",
    "[*]",
    "  --> a",
    'a: Shell "touch {{ file }}"',
    "  --> [*]: success",
    "  --> b: failure",
    `b: ${ASKS}`,
    "  --> a",
  ]);
  assertEquals((json as { variables: unknown }).variables, {
    file: { value: "ran", source: "default" },
  });
  assertStringIncludes(context.warnings.join(), "--trust");
  assertEquals([promptsOf(project), project.exists("ran")], [[], false]);
});
