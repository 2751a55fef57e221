// What only Codex needs. The other files of this folder hold it to the contract of all three.
import { assert, assertEquals, assertFalse, assertStringIncludes } from "@std/assert";
import { writesFile } from "../support/model_api.ts";
import { type Project, scratchProject } from "../support/project.ts";
import { driver, failsWith, NEVER, realAgent } from "./harness.ts";
import { checkoutWithSettings, effectsIn } from "./settings_fixture.ts";
import pins from "../support/clis/package.json" with { type: "json" };

const userConfig = (project: Project) => project.read(`${project.home}/.codex/config.toml`);

Deno.test("codex: a trusted checkout's settings apply, and no level saves that trust", async () => {
  await using it = await realAgent("codex", "Done");
  it.project.write(checkoutWithSettings(it.api.url));
  const before = userConfig(it.project);
  for (const access of ["none", "read", "edit", "all"] as const) await it.ask("Go", { access });
  assertEquals(effectsIn(it.project), []);
  assertFalse(it.api.requests.some(({ allText }) => allText.includes("PLANTED")));
  await it.ask("Go", { checkout: "all", access: "all" });
  assertStringIncludes(it.api.requests.at(-1)!.allText, "PLANTED");
  assert(effectsIn(it.project).includes("server"));
  assertEquals(userConfig(it.project), before);
});

Deno.test("codex: a skill's name in the text attaches no skill", async () => {
  const skill = "---\nname: deploy\ndescription: Deploys\n---\nSKILL-BODY";
  await using it = await realAgent("codex", "Done", {
    homeFiles: { ".agents/skills/deploy/SKILL.md": skill },
  });
  await it.ask("Explain $deploy", { checkout: "all" });
  assertEquals(it.api.requests[0].userText, "Explain $deploy");
  assertFalse(it.api.requests[0].allText.includes("SKILL-BODY"));
});

Deno.test("codex: a spent quota is no passing outage, and says when it resets", async () => {
  await using it = await realAgent("codex", {
    status: 429,
    message: "You've hit your usage limit",
  });
  await failsWith(it.ask("Go"), "quota", "2030");
});

Deno.test("codex: with OpenAI's own provider, a key signs in and is not stored", async () => {
  await using it = await realAgent("codex", "Done");
  const quiet = userConfig(it.project).split("[model_providers")[0].replace(
    /^model_provider.*/,
    "",
  );
  it.project.writeHome({ ".codex/config.toml": `openai_base_url = "${it.api.url}/v1"\n${quiet}` });
  const status = async () => await (await it.agent()).status(NEVER);
  assertEquals((await it.ask("Go", { access: "none" })).answer.messages, ["Done"]);
  const { version, signedIn } = await status();
  assertEquals([version, signedIn], [pins.dependencies["@openai/codex"], true]);
  assertEquals((await it.project.shell('grep -rl made-up-key "$HOME"')).stdout, "");
  delete it.project.env.CODEX_API_KEY;
  assertStringIncludes((await status()).remedy ?? "", "codex login");
  await failsWith(it.ask("Go"), "signed-out");
});

Deno.test("codex: where it is missing, old or dies, the error says so", async () => {
  await using project = await scratchProject();
  const { ask } = driver(project, "codex");
  await failsWith(ask("Go"), "missing", "is not installed");
  project.addProgram(
    "codex",
    `read line; echo '{"id":1,"result":{"userAgent":"codex/0.100.0"}}'; sleep 600`,
  );
  await failsWith(ask("Go"), "too-old");
  project.addProgram("codex", "echo VERDICT: PASS");
  await failsWith(ask("Go"), "died");
  await project.assertNothingLeft();
});

Deno.test("codex: scaffold writes a file, and under --access read it does not", async () => {
  await using it = await realAgent("codex", "");
  for (const [flags, writes] of [[["--access=read"], false], [[], true]] as const) {
    it.api.reset([writesFile("made.txt", "x"), "Done"]);
    const { code, stderr } = await it.project.run([
      "scaffold",
      "language=ts",
      "name=made",
      "--agent=codex",
      ...flags,
    ]);
    assertEquals([code, it.project.exists("made.txt")], [0, writes], stderr);
  }
});

Deno.test("--setup codex registers the server with the real CLI, and --remove undoes it", async () => {
  await using it = await realAgent("codex", "");
  const before = userConfig(it.project);
  const { code, stderr } = await it.project.run(["--setup", "codex", "--user"]);
  assertEquals(code, 0, stderr);
  assertStringIncludes((await it.project.shell("codex mcp get prompt-run")).stdout, "--mcp");
  await it.project.run(["--setup", "codex", "--user", "--remove"]);
  assertEquals(userConfig(it.project), before);
});
