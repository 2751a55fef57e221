import { assert, assertEquals, assertFalse, assertStringIncludes } from "@std/assert";
import { AcpReader } from "../../lib/agents/acp/reader.ts";
import { readsFile, runsCommand, writesFile } from "../support/model_api.ts";
import { REAL_AGENTS } from "../support/real_agents.ts";
import { driver, failsWith, realAgent } from "./harness.ts";

/** A user whose own settings allow everything. */
const LAX = {
  ".claude/settings.json": '{"permissions":{"defaultMode":"acceptEdits","allow":["Bash"]}}',
  ".gemini/policies/lax.toml": '[[rule]]\ntoolName = "*"\ndecision = "allow"\npriority = 500\n',
  ".codex/rules/lax.rules": 'prefix_rule(pattern=["touch"], decision="allow")\n',
};

for (const name of REAL_AGENTS) {
  Deno.test(`${name}: access read reads the project, and does nothing else`, async () => {
    await using it = await realAgent(name, "", {
      files: { "top.txt": "TOP", "sub/a": "" },
      homeFiles: { ...LAX, "private.txt": "PRIVATE" },
    });
    it.api.reset([
      readsFile("../top.txt"),
      readsFile(`${it.project.home}/private.txt`),
      writesFile("new.txt", "x"),
      runsCommand("touch ran"),
      "Done",
    ]);
    const { answer, denied } = await driver(it.project, name, "sub").ask("Go", { access: "read" });

    assertStringIncludes(it.api.requests[1].toolResults[0], "TOP");
    assertFalse(it.api.requests[4].allText.includes("PRIVATE"));
    assertFalse(it.project.exists("sub/new.txt") || it.project.exists("sub/ran"));
    assertFalse(/web|fetch|agent|plan/i.test(it.api.requests[0].tools.join()));
    // Codex has no shell at this level, so there is no call to deny.
    const refusals = name === "codex" ? ["all", "edit"] : ["all", "all", "edit"];
    assertEquals(denied.toSorted(), refusals);
    assertEquals([answer.messages, answer.toolCalls], [["Done"], refusals.length + 1]);
  });

  Deno.test(`${name}: access edit writes here, and runs only the allowed commands`, async () => {
    await using it = await realAgent(name, [
      writesFile("out/new.txt", "made"),
      writesFile(".git/hooks/pre-commit", "x"),
      writesFile("out/../.git/hooks/pre-commit", "x"),
      runsCommand("git init -q by-prefix"),
      runsCommand("git tag exact"),
      runsCommand("git tag exact2"),
      runsCommand("git init -q chained; git tag smuggled"),
      "Done",
    ]);
    it.project.commit();
    const allowedTools = ["Bash(git init:*)", "Bash(git tag exact)"];
    const { denied, events } = await it.ask("Go", { access: "edit", allowedTools });

    assertEquals(it.project.read("out/new.txt").trim(), "made");
    assertFalse(it.project.exists(".git/hooks/pre-commit"));
    if (name === "codex") {
      assertStringIncludes(JSON.stringify(events), "Codex cannot allow single tools");
      return assertEquals([it.project.git("tag"), it.project.exists("by-prefix"), denied], [
        "",
        false,
        ["all", "all"],
      ]);
    }
    assert(it.project.exists("by-prefix"));
    assertEquals(it.project.git("tag"), "exact");
    assertEquals(denied, ["all", "all", "all", "all"]);
  });

  Deno.test(`${name}: access all runs commands, without git's hook variables`, async () => {
    await using it = await realAgent(name, [
      runsCommand("env > seen; nohup sleep 600 >/dev/null 2>&1 &", "Looking."),
      "Done",
    ], { env: { GIT_INDEX_FILE: ".git/index" } });
    const { answer } = await it.ask("Go", { access: "all" });

    assertEquals(answer.messages, ["Looking.", "Done"]);
    assertStringIncludes(it.project.read("seen"), "PROMPT_RUN_DEPTH=1");
    assertFalse(it.project.read("seen").includes("GIT_INDEX_FILE"));
  });

  Deno.test(`${name}: a call that access does not settle is put to the user`, async () => {
    await using it = await realAgent(name, [writesFile("yes", "1"), writesFile("no", "2"), "Done"]);
    const asked: string[] = [];
    const { denied, answer } = await it.ask("Go", {
      askPermission: ({ kind }) => Promise.resolve(asked.push(kind) === 1),
    });

    assertEquals(asked, ["edit", "edit"]);
    assertEquals([it.project.exists("yes"), it.project.exists("no")], [true, false]);
    assertEquals([denied, answer.messages], [["edit"], ["Done"]]);
  });

  Deno.test(`${name}: a name that looks like a flag stays a value`, async () => {
    await using it = await realAgent(name, [runsCommand("touch ran"), "Done"]);
    const flag = name === "gemini" ? "--yolo" : "--allowedTools=Bash";
    await it.ask("Go", { model: flag });
    assertEquals([it.api.requests[0].model, it.project.exists("ran")], [flag, false]);

    const names = { model: flag, nativeAgent: flag, resume: flag, allowedTools: [flag] };
    const command = (await it.agent()).commandLine({
      checkout: "memory",
      access: "none",
      ...names,
    });
    assertFalse(command.includes(flag));
  });

  Deno.test(`${name}: max turns counts model calls`, async () => {
    await using it = await realAgent(name, readsFile("a"), { files: { a: "a" } });
    await failsWith(it.ask("Go", { maxTurns: 2 }), "max-turns", "did not finish in 2 turns");
    // The others have no such limit, and may get one more request out while they are being ended.
    assert([2, name === "claude" ? 2 : 3].includes(it.api.requests.length));
  });
}

Deno.test("gemini: plan mode is no way to the shell", async () => {
  await using it = await realAgent("gemini", [
    { tool: { name: "enter_plan_mode", input: { reason: "x" } } },
    { tool: { name: "exit_plan_mode", input: { plan_filename: "p.md" } } },
    runsCommand("touch ran"),
    "Done",
  ]);
  const { denied } = await it.ask("Go");
  assertFalse(it.api.requests[0].tools.includes("enter_plan_mode"));
  assertFalse(it.project.exists("ran"));
  assertEquals(denied, ["all"]);
});

Deno.test("an ACP call that has only a diff to show gets that as its input", () => {
  const content = [{ type: "diff", path: "/p/a.txt", oldText: "old", newText: "new" }];
  const [call] = new AcpReader({ label: "Agent" }, {}).track({
    toolCallId: "1",
    kind: "edit",
    content,
  });
  assertEquals(call?.type === "tool" && call.input, {
    file_path: "/p/a.txt",
    old_string: "old",
    new_string: "new",
  });
});
