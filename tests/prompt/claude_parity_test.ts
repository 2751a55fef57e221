import { assertEquals } from "@std/assert";
import { startModelApi } from "../support/model_api.ts";
import { scratchProject } from "../support/project.ts";
import { useRealAgents } from "../support/real_agents.ts";
import { renderIn } from "./support.ts";

const SHELL = "---\nallowed-tools: Bash(printf:*)\n---\n";
const CASES: [source: string, line: string][] = [
  ["Rename $0 to $1, of <$ARGUMENTS>", `"old name"   new\\ name`],
  ["First $ARGUMENTS[0], ninth $ARGUMENTS[8]", "don't"],
  ["Nothing to fill in.\n", "left 'over here'"],
  ["---\narguments: [from, to]\n---\nMove $from to <$to>, not $fromage", "x"],
  ["Pay $2.25 for $0, not \\$0 or \\$ARGUMENTS or ${USER}", "tea"],
  ["Keep $0 and $1", "'$1' '{{x}}'"],
  ["---\nargument-hint: [x] | y\n---\n\n  Under ${CLAUDE_PROJECT_DIR}\n", ""],
  ["<!-- just a remark -->\nText", ""],
  [`${SHELL}Got !\`printf 'p\\nq\\n'\` but not=!\`printf r\`\n\`\`\`!\nprintf s\n\`\`\`\nDone`, ""],
];

Deno.test("commands render as the real Claude CLI renders them", async () => {
  await using api = startModelApi("ok");
  await using project = await scratchProject({ env: { PROMPT_RUN_TRUST: "1" } });
  await useRealAgents(project, api, ["claude"]);
  for (const [source, line] of CASES) {
    api.reset("ok");
    project.write({ ".claude/commands/t.md": source });
    const { code, stdout } = await project.exec(["claude", "-p", `/t ${line}`.trim()]);
    assertEquals(code, 0, stdout);
    const claudes = api.requests[0]?.messages.findLast(({ role }) => role === "user")?.parts.at(-1);
    assertEquals((await renderIn(project, { line })).trimEnd(), claudes?.trimEnd(), source);
  }
});
