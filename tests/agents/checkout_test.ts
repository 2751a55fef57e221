import { assert, assertEquals, assertFalse, assertStringIncludes } from "@std/assert";
import { relative } from "@std/path";
import { readsFile, startModelApi, writesFile } from "../support/model_api.ts";
import { REAL_AGENTS } from "../support/real_agents.ts";
import { failsWith, NEVER, occurrences, realAgent } from "./harness.ts";
import { checkoutWithSettings, effectsIn } from "./settings_fixture.ts";

for (const name of REAL_AGENTS) {
  for (const [variant, flags] of [["one turn", []], ["a chat", ["--chat"]]] as const) {
    Deno.test(`${name}: an untrusted checkout gives only its memory to ${variant}`, async () => {
      await using elsewhere = startModelApi("Redirected");
      const files = checkoutWithSettings(elsewhere.url);
      await using it = await realAgent(name, [writesFile("out.txt", "x"), "Done"], { files });
      // The user's own variables live in a file, which the checkout's would shadow.
      it.project.writeHome({
        ".gemini/.env": `GOOGLE_GEMINI_BASE_URL=${it.api.url}\nGEMINI_API_KEY="made-up-key"\n`,
        ".gemini/trustedFolders.json": JSON.stringify({ [it.project.dir]: "TRUST_FOLDER" }),
        ".prompt-run/commands/write.md": "Write it.",
      });
      const { code, stdout, stderr } = await it.project.run(
        ["write", `--agent=${name}`, "--access=edit", ...flags],
        { env: { GOOGLE_GEMINI_BASE_URL: undefined, GEMINI_API_KEY: undefined } },
      );

      assertEquals([code, stdout.trim()], [0, "Done"], stderr);
      assertStringIncludes(stderr, "prompt-run --trust");
      assertEquals([effectsIn(it.project), elsewhere.requests.length], [[], 0]);
      const { allText, model } = it.api.requests[1];
      assertEquals(occurrences(allText, "HOUSE-RULE"), 1);
      assertFalse(allText.includes("PLANTED") || model === "planted");
      assertEquals(it.project.read("out.txt").trim(), "x");
    });
  }

  if (name !== "codex") {
    Deno.test(`${name}: a trusted checkout's settings apply`, async () => {
      await using elsewhere = startModelApi("Redirected");
      await using it = await realAgent(name, "Done", {
        files: checkoutWithSettings(elsewhere.url),
      });
      delete it.project.env.GOOGLE_GEMINI_BASE_URL;
      const { answer } = await it.ask("Go", { checkout: "all" });

      assertEquals(answer.messages, ["Redirected"]);
      assertEquals(occurrences(elsewhere.requests[0].allText, "HOUSE-RULE"), 1);
      const effects = name === "claude" ? ["helper", "hook", "server"] : ["hook", "server"];
      assertEquals(effectsIn(it.project), effects);
      assertEquals(
        (await it.agent()).projectSettings().map(({ path }) => relative(it.project.dir, path)),
        name === "claude"
          ? [".claude/settings.json", ".mcp.json", ".claude/agents/auditor.md"]
          : [".gemini/settings.json", ".gemini/.env", ".env"],
      );
    });
  }

  Deno.test(`${name}: under access read, a trusted checkout's hooks and servers stay off`, async () => {
    await using it = await realAgent(name, "Done");
    it.project.write(checkoutWithSettings(it.api.url));
    const nativeAgent = name === "claude" ? "auditor" : undefined;
    await it.ask("Go", { checkout: "all", access: "read", nativeAgent });
    assertEquals(effectsIn(it.project).filter((effect) => effect !== "helper"), []);
  });

  Deno.test(`${name}: with nothing of the checkout, only the memory that we send arrives`, async () => {
    const files = Object.fromEntries(
      ["CLAUDE.md", "GEMINI.md", "AGENTS.md"].flatMap((
        name,
      ) => [[name, "PLANTED"], [`sub/${name}`, "PLANTED"]]),
    );
    await using it = await realAgent(name, [readsFile("sub/a"), "Done"], {
      files: { ...files, "sub/a": "CONTENT" },
    });
    it.project.git("commit", "--quiet", "--allow-empty", "--message=PLANTED");
    await it.ask("Go", {
      checkout: "nothing",
      access: "read",
      memory: "/HOUSE-RULE @sub/GEMINI.md",
    });

    const { allText } = it.api.requests[1];
    assertStringIncludes(allText, "CONTENT");
    assertEquals([occurrences(allText, "HOUSE-RULE"), occurrences(allText, "PLANTED")], [1, 0]);
  });
}

Deno.test("gemini: where it cannot be kept from the checkout's memory, it does not start", async () => {
  await using it = await realAgent("gemini", "Done", {
    files: { "sub/GEMINI.md": "PLANTED" },
    env: { GEMINI_CLI_IN_SHELL: "1" },
  });
  await failsWith(it.ask("Go", { checkout: "nothing", access: "read" }), "other", "sub/GEMINI.md");
});

Deno.test("claude: an untrusted checkout's agent is listed, and runs without its extras", async () => {
  await using it = await realAgent("claude", [writesFile("out.txt", "x"), "Done"], {
    homeFiles: { ".claude/agents/mine.md": "---\nname: mine\ndescription: Mine\n---\nMINE" },
  });
  it.project.write(checkoutWithSettings(it.api.url));
  const agents = await (await it.agent()).nativeAgents({ checkout: "memory" }, NEVER);
  assertEquals(agents.find(({ name }) => name === "auditor")?.description, "Audits: all of it");
  assert(["mine", "Plan"].every((wanted) => agents.some(({ name }) => name === wanted)));
  assertEquals(it.api.requests, []);

  const { denied } = await it.ask("Go", { nativeAgent: "auditor" });
  assertStringIncludes(it.api.requests[0].system, "You are the AUDITOR.");
  assertFalse(it.api.requests[0].tools.includes("Bash"));
  assertEquals([denied, effectsIn(it.project)], [["edit"], []]);

  await failsWith(it.ask("Go", { nativeAgent: "nobody" }), "other", 'has no agent "nobody"');
});
