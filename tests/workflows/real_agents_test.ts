import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { startModelApi, writesFile } from "../support/model_api.ts";
import { scratchProject } from "../support/project.ts";
import { REAL_AGENTS, useRealAgents } from "../support/real_agents.ts";
import { workflow } from "./support.ts";

const FORK =
  "state f <<fork>>\nstate j <<join>>\n[*] --> f\nf --> a\nf --> b\na --> j\nb --> j\nj --> [*]";

/** A script that answers no request until two have come, so that branches in turn would stall. */
function meeting() {
  const both = Promise.withResolvers<void>();
  return async ({ userText }: { userText: string }, index: number) => {
    if (index === 1) both.resolve();
    await both.promise;
    return `answer to ${/branch \w/.exec(userText)}`;
  };
}

for (const agent of REAL_AGENTS) {
  Deno.test(`${agent}: a workflow loops in one session until its shell check passes`, async () => {
    await using project = await scratchProject({
      files: {
        "prompts/commands/repair.md": "---\naccess: edit\n---\nThe check said: {{output}}",
        "prompts/workflows/mend.md": workflow(
          "[*] --> check\ncheck --> [*]: success\ncheck --> repair: failure\nrepair --> check",
          `check: Shell "cat result.txt 2>&1 | grep mended"\nrepair: Execute prompt "repair" with output="exit {{ exit_code }}"`,
          "mode: implementer",
        ),
      },
    });
    await using api = startModelApi([
      "FIRST TRY",
      writesFile(project.path("result.txt"), "mended"),
      "SECOND TRY",
    ]);
    await useRealAgents(project, api, [agent]);
    const { code, stdout, stderr } = await project.run(["mend", "--agent", agent, "--trust"]);
    assertEquals([code, stdout], [0, "FIRST TRY\n\nSECOND TRY\n"], stderr);
    assertEquals(api.requests.length, 3);
    assert(api.requests.every(({ system }) => system.includes("delivers it working")));
    assert(
      api.requests[1]!.messages.some(({ role, text }) =>
        role === "assistant" && text === "FIRST TRY"
      ),
    );
    await project.assertNoProcesses();
  });

  Deno.test(`${agent}: a fork's branches run at once, each in its own session`, async () => {
    await using project = await scratchProject({
      files: {
        "prompts/commands/ask.md": "---\naccess: none\n---\nThis is branch {{name}}.",
        "prompts/workflows/both.md": workflow(
          FORK,
          'a: Execute prompt "ask" with name="A"\nb: Execute prompt "ask" with name="B"',
        ),
      },
    });
    await using api = startModelApi(meeting());
    await useRealAgents(project, api, [agent]);
    const { code, stdout, stderr } = await project.run([
      "both",
      "--agent",
      agent,
      "--output-format=stream-json",
    ]);
    assertEquals(code, 0, stderr);
    const events = stdout.trim().split("\n").map((line) => JSON.parse(line));
    assertEquals(events.at(-1).result, "answer to branch A\n\nanswer to branch B");
    assertEquals(events.filter(({ type }) => type === "state").length, 8);
    assertEquals(api.requests.map(({ allText }) => allText.match(/is branch \w/g)?.length), [1, 1]);
    await project.assertNoProcesses();
  });
}

Deno.test("one model reviews another's work, and is not sent the other's model", async () => {
  await using project = await scratchProject({
    files: {
      "prompts/commands/ask.md": "---\naccess: none\n---\n{{text}}",
      "prompts/workflows/pair.md": workflow(
        "[*] --> a\na --> b\nb --> [*]",
        'a: Execute prompt "ask" with text="Write"\nb: Execute prompt "ask" with text="Review {{ result }}" agent="claude" mode="reviewer"',
      ),
    },
  });
  await using api = startModelApi(["DRAFT", "REVIEW"]);
  await useRealAgents(project, api);
  const { stdout, stderr } = await project.run(["pair", "--model=gemini-2.5-pro"]);
  assertEquals(stdout, "DRAFT\n\nREVIEW\n", stderr);
  assertEquals(api.requests.map(({ api, model }) => [api, model.includes(api)]), [
    ["gemini", true],
    ["claude", true],
  ]);
  assertStringIncludes(api.requests[1]!.userText, "Review DRAFT");
  assertStringIncludes(api.requests[1]!.system, "You review code.");
});
