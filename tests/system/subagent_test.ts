import { assert, assertEquals, assertRejects, assertStringIncludes } from "@std/assert";
import { describeError, PromptRunError } from "../../lib/base/mod.ts";
import { assembleSystemPrompt, baseSystemPrompt, listCatalogue } from "../../lib/system/mod.ts";
import { scratchProject } from "../support/project.ts";
import { assertFilled, FULL, includedIn, SUBAGENTS } from "./support.ts";

Deno.test("there are 17 subagents, each with a prompt of its own, then the environment", async () => {
  assertEquals((await listCatalogue("subagent")).map(({ name }) => name), SUBAGENTS.toSorted());
  const bodies = new Set<string>();
  for (const agentType of SUBAGENTS) {
    const { text, parts, warnings } = await assembleSystemPrompt({ ...FULL, agentType });
    assertFilled(text, agentType);
    assertEquals(warnings, []);
    assertEquals(parts.slice(0, 2).map(({ id }) => id), [`subagent:${agentType}`, "environment"]);
    assertStringIncludes(parts[1]!.text, "/srv/shop\nOperating system: plan9\nShell: rc");
    bodies.add(parts[0]!.text);
  }
  assertEquals(bodies.size, 17);
});

Deno.test("a definition in code is followed by the environment and its skills", async () => {
  const skills = ["debugging", "configuring-prompt-run"];
  const prompt = await assembleSystemPrompt({ agentType: { prompt: "Fix ${OS}.", skills } });
  assertEquals(includedIn(prompt), ["subagent", "environment", ...skills.map((s) => `skill:${s}`)]);
  assert(prompt.text.startsWith("Fix ${OS}.\n\n# Environment"));
  assertStringIncludes(prompt.text, "# Debugging");
});

Deno.test("a subagent gets the memory files only when asked", async () => {
  await using project = await scratchProject({ files: { "CLAUDE.md": "Prices are in cents." } });
  const has = async (enable: string[]) =>
    (await baseSystemPrompt(
      { subagent: "explore", enable },
      { agent: "gemini" },
      project.context(),
    ))
      .includes("Prices are in cents.");
  assertEquals([await has([]), await has(["memory"])], [false, true]);
  const { text } = await assembleSystemPrompt({ ...FULL, memory: false, agentType: "explore" });
  assert(!text.includes("Prices are in cents."));
});

Deno.test("Claude Code's agents and skills are used as they are written", async () => {
  await using project = await scratchProject({
    files: {
      ".claude/agents/team/db.md": "\ufeff---\r\nname: migrator\r\n" +
        "description: Use when: a schema changes.\\n\\nExamples: <example>\r\n" +
        "tools: Read, Bash\r\nskills: sql, absent\r\n---\r\nRun ${DB_URL:-local} and ${OS}.\r\n",
    },
    homeFiles: { ".claude/skills/sql/SKILL.md": "---\nname: sql\n---\nQuote ${names}." },
  });
  for (const subagent of ["migrator", "db"]) {
    const context = project.context();
    const text = await baseSystemPrompt({ subagent }, { agent: "claude" }, context);
    assert(text.startsWith("Run ${DB_URL:-local} and ${OS}.\n\n# Environment"), text);
    assert(text.endsWith("\n\nQuote ${names}."));
    assertEquals(context.warnings, [
      '.claude/agents/team/db.md:5: Cannot find the skill "absent", so it is left out',
    ]);
  }
  const listed = await listCatalogue("subagent", project.context().workspace);
  assertEquals(listed.find(({ name }) => name === "migrator"), {
    name: "migrator",
    description: "Use when: a schema changes.",
    path: project.path(".claude/agents/team/db.md"),
  });
});

Deno.test("the project's subagent beats the user's, which beats the built-in one", async () => {
  await using project = await scratchProject();
  for (
    const path of [
      "../home/.prompt-run/catalog/agents/explore.md",
      "../home/.claude/agents/explore.md",
      "prompts/catalog/agents/explore.md",
      ".claude/agents/explore.md",
    ]
  ) {
    project.write({ [path]: path });
    const { parts } = await assembleSystemPrompt({ agentType: "explore" }, project.context());
    assertEquals(parts[0]!.text, path);
  }
});

Deno.test("an unknown subagent is an error, and a broken one fails only when chosen", async () => {
  await using project = await scratchProject({
    files: {
      ".claude/agents/huge.md": "x".repeat(5 * 1024 * 1024),
      ".claude/agents/blank.md": "---\nname: blank\n---\n",
    },
  });
  const assemble = (agentType: string) => assembleSystemPrompt({ agentType }, project.context());
  for (const name of ["../system/main", "constructor"]) {
    await assertRejects(() => assemble(name), PromptRunError, "Cannot find subagent");
  }
  const error = await assertRejects(() => assemble("exlpore"), PromptRunError);
  assertStringIncludes(describeError(error), 'subagent "exlpore"\nDid you mean "explore"?');
  await assertRejects(() => assemble("huge"), PromptRunError, "larger than 4 MiB");
  await assertRejects(() => assemble("blank"), PromptRunError, "it has no instructions");
  assertFilled((await assemble("plan")).text, "plan");
  assertEquals((await listCatalogue("subagent", project.context().workspace)).length, 19);
});
