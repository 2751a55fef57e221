import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { startModelApi } from "../support/model_api.ts";
import { scratchProject } from "../support/project.ts";
import { REAL_AGENTS, useRealAgents } from "../support/real_agents.ts";

const mode = (text: string) => `---\nname: Planner\ndescription: Plans\n---\n${text}`;

for (const agent of REAL_AGENTS) {
  Deno.test(`${agent}: --mode puts the strongest layer's text into the system prompt`, async () => {
    await using project = await scratchProject({
      files: {
        "prompts/commands/hi.md": "---\nmode: tester\n---\nHello",
        ".swissarmyhammer/modes/planner.md": mode(
          "PROJECT PLANNER costs $5, ${HOME} and {{ braces }}",
        ),
        "prompts/modes/broken.md": "",
      },
      homeFiles: { ".swissarmyhammer/modes/planner.md": mode("USER PLANNER") },
    });
    await using api = startModelApi("Hi");
    await useRealAgents(project, api, [agent]);
    const { stdout, stderr } = await project.run(["hi", "--agent", agent, "--mode", "planner"]);
    assertEquals(stdout, "Hi\n", stderr);
    const { system, userText } = api.requests[0]!;
    assertStringIncludes(system, "PROJECT PLANNER costs $5, ${HOME} and {{ braces }}");
    assert(!/USER PLANNER|software architect|You write and run tests/.test(system));
    assertEquals(userText.trim(), "Hello");
  });
}

Deno.test("one of Claude's own agents is listed, and is the mode of a workflow", async () => {
  await using project = await scratchProject({
    files: {
      ".claude/agents/auditor.md": "---\nname: auditor\ndescription: Audits\n---\nYOU AUDIT",
      "prompts/commands/hi.md": "Hello",
      "prompts/workflows/audit.md":
        "---\nmode: auditor\n---\n```mermaid\nstateDiagram-v2\n[*] --> a\na --> [*]\n```\n" +
        '## Actions\n- a: Execute prompt "hi"',
    },
  });
  await using api = startModelApi("Hi");
  await useRealAgents(project, api, ["claude"]);
  const { stdout, stderr } = await project.run(["audit", "--agent=claude", "--trust"]);
  assertEquals(stdout, "Hi\n", stderr);
  assertStringIncludes(api.requests[0]!.system, "YOU AUDIT");
  const listed = await project.run(["--list", "--kind=mode", "--agent=claude", "--json"]);
  const names = JSON.parse(listed.stdout).map(({ name }: { name: string }) => name);
  assertEquals(names.filter((name: string) => ["auditor", "Plan"].includes(name)), [
    "Plan",
    "auditor",
  ]);
});

Deno.test("an untrusted subagent's deny list reaches Claude", async () => {
  const header = "name: careful\ndescription: Careful\ndisallowedTools: Bash, Write";
  await using project = await scratchProject({
    files: {
      ".claude/agents/careful.md": `---\n${header}\n---\nBE CAREFUL`,
      "prompts/commands/hi.md": "Hello",
    },
  });
  await using api = startModelApi("Hi");
  await useRealAgents(project, api, ["claude"]);
  const { stderr } = await project.run(["hi", "--agent=claude", "--mode=careful", "--access=all"]);
  const { system, tools } = api.requests[0]!;
  assertStringIncludes(system, "BE CAREFUL", stderr);
  assertEquals(tools.filter((name) => ["Bash", "Read", "Write"].includes(name)), ["Read"]);
});
