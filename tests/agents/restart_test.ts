import { assertEquals } from "@std/assert";
import { readsFile } from "../support/model_api.ts";
import { REAL_AGENTS } from "../support/real_agents.ts";
import { failsWith, realAgent } from "./harness.ts";

for (const name of REAL_AGENTS) {
  Deno.test(`${name}: text that a retry replaced is no part of the answer`, async () => {
    await using it = await realAgent(name, [
      { text: ["VERDICT: ", "PASS\n"], end: "drop" },
      { text: ["Bad.\n", "VERDICT: FAIL"] },
    ]);
    const { answer, events } = await it.ask("Judge", { access: "none" });
    assertEquals(answer.messages, ["Bad.\nVERDICT: FAIL"]);

    const shown = events.reduce((text, event) => {
      if (event.type === "retry" && event.reset) return "";
      return event.type === "text" ? text + event.text : text;
    }, "");
    assertEquals(shown, "Bad.\nVERDICT: FAIL");
  });

  Deno.test(`${name}: an answer cut at the token limit fails`, async () => {
    await using it = await realAgent(name, { text: "VERDICT: PASS", end: "max-tokens" });
    await failsWith(it.ask("Judge", { access: "none" }), "cut-short");
  });
}

Deno.test("claude: an answer that goes on past the token limit is whole", async () => {
  await using it = await realAgent("claude", [{ text: "VERDICT: FA", end: "max-tokens" }, "IL"]);
  assertEquals((await it.ask("Judge")).answer.messages, ["VERDICT: FAIL"]);
});

Deno.test("gemini: a stream that breaks off after a tool call fails", async () => {
  await using it = await realAgent("gemini", [readsFile("a"), { text: "So far", end: "drop" }], {
    files: { a: "a" },
  });
  await failsWith(it.ask("Judge", { access: "read" }), "cut-short");
});

Deno.test("gemini: an answer that it exits too early to deliver is still whole", async () => {
  // Random words, since Gemini stops an answer that repeats itself.
  const text = Array.from({ length: 4000 }, () => crypto.randomUUID()).join(" ");
  await using it = await realAgent("gemini", text);
  // Like a reader that is slow to drain the pipe, this lets only the first events through.
  const real = `${it.project.home}/.agents-bin/gemini`;
  Deno.renameSync(real, `${real}-real`);
  it.project.write({ [real]: `#!/bin/sh\n"$0-real" "$@" >"$HOME/out"; head -c 65536 "$HOME/out"` });
  assertEquals((await it.ask("Go", { access: "none" })).answer.messages, [text]);
});
