import {
  assert,
  assertEquals,
  assertMatch,
  assertRejects,
  assertStringIncludes,
} from "@std/assert";
import { PROMPTS } from "../chat/support.ts";
import { startModelApi } from "../support/model_api.ts";
import { scratchProject } from "../support/project.ts";
import { REAL_AGENTS, useRealAgents } from "../support/real_agents.ts";
import { startEditor } from "./acp_client.ts";

const PIXEL =
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";
const WITH_IMAGE = [{ type: "text", text: "What is it?" }, {
  type: "image",
  mimeType: "image/png",
  data: PIXEL,
}] as const;

for (const name of REAL_AGENTS) {
  Deno.test(`${name}: a session is listed and loaded after a restart, and takes a model and an image`, async () => {
    await using api = startModelApi("Noted.");
    await using project = await scratchProject();
    await useRealAgents(project, api, [name]);
    await using first = await startEditor(project, ["--agent", name]);
    const earlier = await first.newSession();
    assert(!earlier.modes!.availableModes.some(({ id }) => id === "statusline-setup"));
    await earlier.setMode("planner");
    await earlier.say("Remember the walrus");
    const [{ used, size }] = earlier.seen("usage_update");
    assert(used > 0 && size > used);
    await first.close();

    await using editor = await startEditor(project, ["--agent", name]);
    const { sessions } = await editor.agent.request("session/list", {});
    assertEquals(sessions.map(({ sessionId, cwd, title }) => [sessionId, cwd, title]), [[
      earlier.sessionId,
      project.dir,
      "Remember the walrus",
    ]]);
    const session = await editor.newSession({ sessionId: earlier.sessionId }, "session/load");
    assertEquals(session.modes!.currentModeId, "planner");
    assertEquals(
      ["user_message_chunk", "agent_message_chunk"].map((kind) =>
        session.seen(kind)[0].content.text
      ),
      ["Remember the walrus", "Noted."],
    );
    const value = { claude: "claude-haiku-4-5", gemini: "gemini-2.5-pro", codex: "gpt-5.1" }[name];
    const { configOptions } = await editor.agent.request("session/set_config_option", {
      sessionId: session.sessionId,
      configId: "model",
      value,
    });
    assertEquals(configOptions.at(-1)!.currentValue, value);
    await session.say([...WITH_IMAGE]);
    const request = api.requests.at(-1)!;
    assertEquals(request.model, value);
    for (const text of ["Remember the walrus", PIXEL.slice(0, 20)]) {
      assertStringIncludes(JSON.stringify(request.body), text);
    }
  });
}

Deno.test("an agent without images gets the text, and a resumed session is the project's last chat", async () => {
  await using project = await scratchProject({ files: PROMPTS });
  project.useCommandAgent("tail -n 1");
  await using editor = await startEditor(project);
  const { sessionId, say, seen } = await editor.newSession();
  assertEquals((await say([...WITH_IMAGE])).text, "What is it?");
  assertMatch(seen("agent_thought_chunk")[0].content.text, /takes no images/);
  const resumed = await editor.newSession({ sessionId }, "session/resume");
  assertEquals(resumed.seen("user_message_chunk"), []);
  await resumed.say("Again");
  assertMatch(
    (await project.run(["recap", "--dry-run"])).stdout,
    /User: What is it\?[^]*User: Again/,
  );
  await assertRejects(
    () => editor.newSession({ sessionId: "gone" }, "session/load"),
    Error,
    "Cannot find the chat",
  );
});

Deno.test("always allow holds for the session, and a signed-out agent is an authentication error", async () => {
  await using project = await scratchProject();
  const write = (name: string) => ({
    tool: { name: "Write", input: { file_path: project.path(name), content: "x" } },
  });
  await using api = startModelApi([write("a"), "One.", write("b"), "Two."]);
  await useRealAgents(project, api, ["claude"]);
  await using editor = await startEditor(project, ["--agent", "claude"]);
  const session = await editor.newSession();
  editor.user.chooses = "allow_always";
  await session.say("First");
  await session.say("Second");
  assertEquals([editor.questions.length, project.exists("b")], [1, true]);

  delete project.env.ANTHROPIC_API_KEY;
  await using signedOut = await startEditor(project, ["--agent", "claude"]);
  const error = await assertRejects(async () => (await signedOut.newSession()).say("Hello"));
  assertEquals((error as { code: number }).code, -32000);
  await signedOut.agent.request("authenticate", {
    methodId: signedOut.introduction.authMethods![0]!.id,
  });
});
