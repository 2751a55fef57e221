import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import {
  Catalogue,
  defaultsOf,
  fillReminder,
  listCatalogue,
  renderReminder,
} from "../../lib/system/mod.ts";
import { scratchProject } from "../support/project.ts";
import { assertFilled, REMINDERS, toolsIn } from "./support.ts";

Deno.test("there are 37 reminders, and each reads well with no variable and no tool", async () => {
  assertEquals((await listCatalogue("reminder")).map(({ name }) => name), REMINDERS.toSorted());
  for (const id of REMINDERS) {
    const text = await renderReminder(id);
    assertFilled(text, id);
    assert(/^<system-reminder>\n[^]+\n<\/system-reminder>$/.test(text), id);
    assertEquals(/\S {2}| [,.]|""/.exec(text)?.[0], undefined, `a gap in ${text}`);
    assertEquals(toolsIn(text), []);
  }
});

Deno.test("each reminder shows every variable that it declares", () => {
  const catalogue = new Catalogue({ agent: "gemini", access: "all" });
  for (const id of REMINDERS) {
    const names = Object.keys(defaultsOf(catalogue, id));
    const text = fillReminder(catalogue, id, Object.fromEntries(names.map((n) => [n, `<${n}>`])));
    assertFilled(text, id);
    for (const name of names) assertStringIncludes(text, `<${name}>`);
  }
  assertEquals(catalogue.warnings, []);
});

Deno.test("an unknown reminder is blank", async () => {
  for (const id of ["nope", "", "../system/main", "__proto__"]) {
    assertEquals(await renderReminder(id, { filename: "a" }), "");
  }
});

Deno.test("a variable's name has any spelling, and its value stays text", async () => {
  for (const name of ["hook_name", "hook-name", "hookName", "HOOK_NAME"]) {
    assertStringIncludes(
      await renderReminder("hook_success", { [name]: "${OS} $&" }),
      '"${OS} $&"',
    );
  }
});

Deno.test("what is left of a budget is worked out", async () => {
  const usage = (id: string, used: number, total: number) => renderReminder(id, { used, total });
  assertStringIncludes(
    await usage("token_usage", 0, 100),
    "0 of its 100 tokens, which leaves 100.",
  );
  assertStringIncludes(await usage("token_usage", 120, 100), "which leaves 0.");
  assertStringIncludes(
    await usage("usd_budget", 0.7, 1),
    "$0.7 of its $1 budget, which leaves $0.3.",
  );
});

Deno.test("a project can reword a reminder or add one, but not link one in unseen", async () => {
  await using project = await scratchProject({
    files: {
      "prompts/catalog/reminders/file_empty.md": "Nothing in ${FILENAME}.",
      "prompts/catalog/reminders/freeze.md": "---\nvariables:\n  until: Monday\n---\nTo ${UNTIL}.",
    },
    homeFiles: { "private.md": "private note" },
  });
  const { workspace } = project.context();
  assertEquals(await renderReminder("file_empty", {}, workspace), "Nothing in the file.");
  assertEquals(await renderReminder("freeze", {}, workspace), "To Monday.");
  Deno.symlinkSync(
    `${project.home}/private.md`,
    project.path("prompts/catalog/reminders/usd_budget.md"),
  );
  assertEquals(
    await renderReminder("usd_budget", {}, workspace),
    await renderReminder("usd_budget"),
  );
});
