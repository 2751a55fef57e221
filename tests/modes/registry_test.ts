import { assert, assertEquals, assertRejects, assertStringIncludes } from "@std/assert";
import { PromptRunError } from "../../lib/base/mod.ts";
import {
  checkModes,
  findMode,
  listModes,
  modeRequirements,
  renderMode,
} from "../../lib/modes/mod.ts";
import { approve, distinct } from "../../lib/trust/mod.ts";
import { type Project, scratchProject } from "../support/project.ts";

const mode = (body: string, more = "") =>
  `---\nname: Mine\ndescription: A mode\n${more}---\n${body}`;

async function textOf(project: Project, id: string, facts = {}) {
  const context = project.context();
  const found = await findMode(context.workspace, id);
  assert(found, `there is no mode ${id}`);
  return await renderMode(found, { agent: "claude", ...facts }, context);
}

Deno.test("the ten built-in modes render, and seven name a prompt in .system/", async () => {
  await using project = await scratchProject();
  const { workspace } = project.context();
  const { modes, problems } = await listModes(workspace);
  const embedded = ["Explore", "general-purpose", "Plan"];
  const referring = [
    "committer",
    "default",
    "implementer",
    "planner",
    "reviewer",
    "rule-checker",
    "tester",
  ];
  assertEquals(modes.filter(({ prompt }) => !prompt).map(({ id }) => id), embedded);
  assertEquals(
    modes.flatMap(({ prompt }) => prompt?.name ?? []),
    referring.map((id) => `.system/${id}`),
  );
  assertEquals([...problems, ...await checkModes(workspace)], []);
  for (const id of referring) {
    const text = await textOf(project, id);
    assertStringIncludes(text, `The working directory is \`${project.dir}\`.`);
    assert(!/\{[{%]|description:|\n{3}/.test(text), text);
  }
});

Deno.test("a built-in mode tells the model only of the access that it has", async () => {
  await using project = await scratchProject();
  const none = await textOf(project, "reviewer", { access: "none" });
  assertStringIncludes(none, "You cannot open files");
  assert(!none.includes(project.dir));
  assertStringIncludes(await textOf(project, "reviewer", { access: "read" }), "not change it");
});

Deno.test("the project's mode beats the user's, which beats ours, under any ending", async () => {
  await using project = await scratchProject();
  assertStringIncludes(await textOf(project, "planner"), "software architect");
  project.writeHome({ ".swissarmyhammer/modes/planner.md": mode("user, foreign") });
  assertEquals(await textOf(project, "planner"), "user, foreign");
  project.writeHome({ ".prompt-run/modes/planner.md": mode("user") });
  assertEquals(await textOf(project, "planner"), "user");
  project.write({ ".swissarmyhammer/modes/planner.markdown": mode("project, foreign") });
  assertEquals(await textOf(project, "planner"), "project, foreign");
  project.write({ "prompts/modes/planner.md.liquid": mode("project on {{ agent }}") });
  assertEquals(await textOf(project, "planner"), "project on claude");
  assertEquals((await listModes(project.context().workspace)).modes.length, 10);
});

Deno.test("a body stays as written, and a named prompt wins and gets the session's facts", async () => {
  await using project = await scratchProject({
    files: {
      "prompts/modes/plain.md": mode("Keep {{ agent }}."),
      "prompts/modes/named.md": mode("Ignored.", "prompt: .system/named\n"),
      ".swissarmyhammer/prompts/.system/named.md":
        "---\nparameters:\n  - {name: tone, default: dry}\n---\n" +
        "{{ mode }} {{ agent }} {{ model }} {{ access }} {{ is_git_repo }} {{ tone }} [{{ HOME }}] {{ project_root }}",
      "prompts/modes/command.md": mode("", "prompt: team:voice\n"),
      "prompts/commands/team/voice.md": "Speak as {{ agent }}.",
    },
  });
  assertEquals(await textOf(project, "plain"), "Keep {{ agent }}.");
  assertEquals(
    await textOf(project, "named", { model: "{{ mode }}", access: "read" }),
    `named claude {{ mode }} read true dry [] ${project.dir}`,
  );
  assertEquals(await textOf(project, "command"), "Speak as claude.");
});

Deno.test("a project's partial reaches the built-in modes", async () => {
  await using project = await scratchProject({
    files: { "prompts/_partials/coding-standards.md": "Tabs, always." },
  });
  assertStringIncludes(await textOf(project, "implementer"), "Tabs, always.");
});

Deno.test("a broken mode is reported, hides no other, and never falls back to ours", async () => {
  await using project = await scratchProject({
    files: {
      "prompts/modes/planner.md": mode(""),
      "prompts/modes/nameless.md": "Just text.",
      "prompts/modes/lost.md": mode("", "prompt: .system/nowhere\n"),
      "prompts/modes/README.md": "About our modes.",
      "prompts/modes/.#good.md": "An editor's lock.",
      "prompts/modes/good.md": `\ufeff${mode("Fine.").replaceAll("\n", "\r\n")}`,
      "prompts/.system/tester.md": "Line one.\n{% if %}",
    },
  });
  const { workspace } = project.context();
  assertEquals((await listModes(workspace)).modes.length, 10);
  assertEquals(await textOf(project, "good"), "Fine.");
  await assertRejects(() => findMode(workspace, "planner"), PromptRunError, "it has no text");
  assertEquals(await findMode(workspace, "../modes/good"), undefined);
  assertEquals(
    (await checkModes(workspace)).map(({ path, line }) =>
      `${path.slice(project.dir.length)}:${line}`
    ),
    [
      "/prompts/modes/lost.md:4",
      "/prompts/modes/nameless.md:1",
      "/prompts/modes/planner.md:1",
      "/prompts/.system/tester.md:2",
    ],
  );
});

Deno.test("a project's mode that is a link to an outside file needs trust", async () => {
  await using project = await scratchProject({
    files: { "../outside.md": mode("From outside."), "prompts/modes/README.md": "" },
  });
  Deno.symlinkSync(project.path("../outside.md"), project.path("prompts/modes/linked.md"));
  await assertRejects(() => textOf(project, "linked"), PromptRunError, "not trusted");
  const { workspace } = project.context();
  await approve(workspace, distinct(await modeRequirements(workspace)));
  assertEquals(await textOf(project, "linked"), "From outside.");
});
