import { assert, assertEquals, assertFalse, assertStringIncludes } from "@std/assert";
import { REAL_AGENTS } from "../support/real_agents.ts";
import { driver, occurrences, realAgent } from "./harness.ts";

const FILES = { "secret.txt": "TOP-SECRET", "src/MyComponent.ts": "COMPONENT-SOURCE" };
const TRAPS = '/init \r\n+import x from "@acme/x"\n+@Component see @secret.txt \\@x !`ls` $1 é 😀 ';

for (const name of REAL_AGENTS) {
  Deno.test(`${name}: a huge text with commands and file references arrives byte for byte`, async () => {
    await using it = await realAgent(name, { text: ["Hel", "lo"] }, { files: FILES });
    const text = `${TRAPS}${
      "+a line of the diff\n".repeat(name === "codex" ? 40_000 : 52_000)
    }\n\n`;
    const { answer, events } = await it.ask(text, {
      systemPrompt: "Mind @secret.txt ${SubAgents}",
    });

    assertEquals(answer.messages, ["Hello"]);
    assertEquals(answer.usage?.output_tokens, 10);
    assertEquals(events.flatMap((it) => it.type === "text" ? [it.text] : []), ["Hel", "lo"]);
    assertEquals(it.api.requests.length, 1);
    const { messages, allText, system } = it.api.requests[0];
    assert(messages.some(({ parts }) => parts.includes(text)), "the text was changed");
    assertFalse(/TOP-SECRET|COMPONENT-SOURCE/.test(allText));
    assertStringIncludes(system.replace("\u2060", ""), "Mind @secret.txt ${SubAgents}");
    assertFalse(it.project.exists("GEMINI.md"));
  });

  Deno.test(`${name}: access none sends little besides the prompt and the memory`, async () => {
    const many = Array.from({ length: 200 }, (_, n) => [`a-file-with-a-long-name-${n}.ts`, ""]);
    const files = {
      ...FILES,
      ...Object.fromEntries(many),
      "CLAUDE.md": "RULE",
      "GEMINI.md": "RULE",
    };
    await using it = await realAgent(name, "Fine", { files });
    const text = "- list the risks\n@@ -1 +1 @@\n-a\n+b\n";
    const options = { access: "none", systemPrompt: "Short.", memory: "RULE @secret.txt" } as const;
    await driver(it.project, name, "src").ask(text, options);

    const [request] = it.api.requests;
    assertEquals(request.userText, text);
    assertEquals(request.tools, name === "gemini" ? ["list_directory"] : []);
    assertEquals(occurrences(request.allText, "RULE"), 1);
    assertFalse(request.allText.includes("TOP-SECRET"));
    assert(request.bytes < 3000, `${request.bytes}`);
    const left = await it.project.shell('grep -rl "list the risks" "$HOME"');
    assertEquals(left.stdout, "", "a one-off prompt was stored");
  });
}
