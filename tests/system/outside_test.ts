import { assert, assertEquals, assertRejects, assertStringIncludes } from "@std/assert";
import { PromptRunError } from "../../lib/base/mod.ts";
import {
  assembleSystemPrompt,
  Catalogue,
  defaultsOf,
  fillReminder,
  listCatalogue,
} from "../../lib/system/mod.ts";
import { scratchProject } from "../support/project.ts";
import { OUTSIDE, outsideFile } from "./outside_fixture.ts";
import { FULL, REMINDERS, SUBAGENTS, toolsIn } from "./support.ts";

const CONFIG = { ...FULL, agent: "gemini", catalog: "outside" } as const;
const fileOf = (name: string) => `outside/system-prompts/system-prompt-${name}.md`;

Deno.test("an outside catalogue gives its 16 parts, each once, then our frames", async () => {
  await using project = await scratchProject({ files: OUTSIDE });
  const { parts, warnings } = await assembleSystemPrompt(CONFIG, project.context());
  assertEquals(warnings, []);
  assertEquals(parts.slice(0, 16).map(({ text }) => text), [
    "P1 styled one `code` \\d → ${KEPT} `bare`",
    "P2",
    "P3 lone",
    "---\nkept: yes\n---\nP4",
    "P5 invoke_agent/Explore read_file replace write_file glob grep_search\n- P9 in parallel",
    "P6 ask_user",
    "P7 run_shell_command",
    "P8 write_todos run_shell_command",
    "",
    "P10 grep_search /var/chats",
    "P11",
    "P12 • insight ★",
    "P13 topic trunk M cart.ts abc Add tax",
    "P14 read_file\n- tracker\n- wiki",
    "P15 /var/scratch",
    "P16 {{name}} {name} !`cmd`",
  ]);
  assertEquals(parts[8]!.reason, "already in tool-usage-policy");
  assertEquals(parts.slice(16), (await assembleSystemPrompt(FULL)).parts.slice(16));
});

Deno.test("with an outside catalogue, no style is null and no absent tool is named", async () => {
  await using project = await scratchProject({ files: OUTSIDE });
  const config = { catalog: "outside/system-prompts", tools: ["Read"] };
  const { text, warnings } = await assembleSystemPrompt(config, project.context());
  assert(text.startsWith("P1 plain"));
  assertStringIncludes(text, "P6\n\nP7 [unavailable]");
  assertEquals([toolsIn(text), warnings], [["Read"], []]);
});

Deno.test("every subagent and reminder is found outside, with all its variables", async () => {
  await using project = await scratchProject({ files: OUTSIDE });
  const context = project.context();
  const bodies: Record<string, string> = {};
  for (const agentType of SUBAGENTS) {
    const { parts, warnings } = await assembleSystemPrompt({ ...CONFIG, agentType }, context);
    assertEquals(warnings, []);
    assertStringIncludes(parts[0]!.reason, "from outside/");
    bodies[agentType] = parts[0]!.text;
  }
  assertEquals([bodies.task, bodies["session-memory-update"]], ["task\n\nnotes", "501 1999"]);

  const catalogue = await Catalogue.open(CONFIG, context);
  for (const id of REMINDERS) {
    fillReminder(catalogue, id, {});
    const names = Object.keys(defaultsOf(catalogue, id));
    bodies[id] = fillReminder(catalogue, id, Object.fromEntries(names.map((n) => [n, `<${n}>`])));
  }
  assertEquals(catalogue.warnings, []);
  assertEquals(bodies.usd_budget, "$<USED>/$<TOTAL> $<REMAINING>");
  assertEquals(bodies.hook_blocking_error, "<HOOK_NAME> <COMMAND> <ERROR>");
  assertEquals(bodies.hook_context, "<HOOK_NAME> <CONTENT>");
  assertEquals(bodies.nested_memory, "<PATH> <CONTENT>");
  assertEquals(bodies.lines_selected_in_ide, "<LINE_START>-<LINE_END> <FILENAME> <CONTENT>");
  assertEquals(
    bodies.plan_mode_active_5phase,
    "replace <PLAN_FILE_PATH> Explore 3 Plan ask_user exit_plan_mode",
  );
  const [first] = await listCatalogue("part", context.workspace, "outside");
  assertEquals(first!.description, "From outside");
});

Deno.test("a missing part falls back to ours, and a bad expression stays, with warnings", async () => {
  await using project = await scratchProject({ files: OUTSIDE });
  Deno.removeSync(project.path(fileOf("doing-tasks")));
  project.write({
    [fileOf("tone-and-style")]: outsideFile("${BASH_TOOL_NAME}\n${NEW_FN()}").replaceAll(
      "\n",
      "\r\n",
    ),
    "prompts/catalog/system/main.md": "The team's own.",
  });
  const { parts, warnings } = await assembleSystemPrompt(CONFIG, project.context());
  assertEquals(parts[0]!.text, "The team's own.");
  assertStringIncludes(parts[2]!.text, "# Doing the work");
  assertEquals(parts[6]!.text, "run_shell_command\n${NEW_FN()}");
  assertEquals(warnings, [
    `${
      fileOf("doing-tasks")
    }: Cannot find this file, so the built-in "doing-tasks" takes its place`,
    `${fileOf("tone-and-style")}:11: Cannot evaluate \${NEW_FN()}: "NEW_FN" is not a variable, ` +
    "so it stays as written",
  ]);
});

Deno.test("a later release's backslashes are left alone", async () => {
  const body = "a\\nb ${HEADERS[@]} ${READ_TOOL_NAME}";
  await using project = await scratchProject({
    files: { [fileOf("executing-actions-with-care")]: outsideFile(body, "2.1.240") },
  });
  const { parts } = await assembleSystemPrompt(CONFIG, project.context());
  assertEquals(parts[3]!.text, "a\\nb ${HEADERS[@]} read_file");
});

Deno.test("a catalogue that does not exist is an error", async () => {
  await using project = await scratchProject();
  const assemble = () => assembleSystemPrompt(CONFIG, project.context());
  await assertRejects(assemble, PromptRunError, "Cannot find the catalogue");
});
