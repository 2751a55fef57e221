import { assertEquals, assertStringIncludes } from "@std/assert";
import { scratchProject } from "../support/project.ts";
import { driver, NEVER, realAgent } from "./harness.ts";
import { checkoutWithSettings, effectsIn } from "./settings_fixture.ts";
import pins from "../support/clis/package.json" with { type: "json" };

Deno.test("claude: its status takes no model call, and nothing from the checkout", async () => {
  await using it = await realAgent("claude", "");
  it.project.write(checkoutWithSettings(it.api.url));
  const status = async () => await (await it.agent()).status(NEVER);
  const { version, signedIn } = await status();
  assertEquals([version, signedIn], [pins.dependencies["@anthropic-ai/claude-code"], true]);

  delete it.project.env.ANTHROPIC_API_KEY;
  assertStringIncludes((await status()).remedy ?? "", "sign in");
  assertEquals([it.api.requests, effectsIn(it.project)], [[], []]);
});

Deno.test("gemini: its status tells the sign-in from the user's own files", async () => {
  await using project = await scratchProject({ files: { ".env": "GEMINI_API_KEY=checkouts" } });
  project.addProgram("gemini", "echo 0.72.0");
  const status = async () => await (await driver(project, "gemini").agent()).status(NEVER);
  assertEquals((await status()).signedIn, false);
  project.writeHome({ ".gemini/.env": "GEMINI_API_KEY=made-up" });
  assertEquals((await status()).signedIn, true);
  project.writeHome({
    ".gemini/settings.json": '{"security": {"auth": {"selectedType": "oauth-personal"}}} // mine',
  });
  assertEquals((await status()).signedIn, false);
  project.writeHome({ ".gemini/oauth_creds.json": "{}" });
  assertEquals((await status()).signedIn, false, "an individual account is no longer served");
  assertStringIncludes((await status()).remedy ?? "", "GEMINI_API_KEY");
  project.env.GOOGLE_CLOUD_PROJECT = "made-up";
  assertEquals([(await status()).signedIn, (await status()).remedy], [true, undefined]);
  project.addProgram("gemini", "echo 0.9.1");
  assertStringIncludes((await status()).remedy ?? "", "or newer");
});
