import {
  assert,
  assertEquals,
  assertFalse,
  assertRejects,
  assertStringIncludes,
} from "@std/assert";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { settlesWithin } from "../../lib/base/mod.ts";
import { type Project, scratchProject } from "../support/project.ts";
import { eventually, PATIENCE_MS } from "../support/wait.ts";

const FILES = {
  "prompts/commands/greet.md": `---
description: Greets
args:
  - name: who
    description: Whom to greet
    required: true
  - name: word
    default: Hello
---
{{word}}, {{who}}. {{previous_chat}}`,
  "prompts/commands/free.md": "Say $ARGUMENTS",
  "prompts/commands/judge.md": "---\nfail_sentinel: ^NO$\npass_sentinel: ^YES$\n---\n{{answer}}",
  "prompts/commands/deploy.md": "---\ndisable-model-invocation: true\n---\nDeploy",
  "prompts/commands/status.md": "Now: !`touch ran`",
  "notes.md": "Not a prompt",
};

/** Echoes its prompt, but first waits for each file that the prompt names as `wait:FILE`. */
const AGENT = `prompt=$(cat)
for file in $(echo "$prompt" | sed -n 's/.*wait:\\([a-z]*\\).*/\\1/p'); do
  echo $$ > "$file.pid"
  until [ -e "$file" ]; do sleep 0.05; done
done
echo "$prompt" | grep -q crash && { echo "out of order" >&2; exit 3; }
printf '%s\\n' "$prompt"`;

async function served(files = FILES) {
  const project = await scratchProject({ files });
  project.useCommandAgent(AGENT);
  return project;
}

async function connect(project: Project, { args = [], env = {}, options = {} } = {}) {
  const [command, ...leading] = project.command;
  const client = new Client({ name: "test", version: "1" }, options);
  await client.connect(
    new StdioClientTransport({
      command,
      args: [...leading, "--mcp", ...args],
      ...project.place({ env }),
      stderr: "ignore",
    }),
  );
  const run = (input, more = {}) =>
    client.callTool({ name: "run_prompt", arguments: input }, { timeout: PATIENCE_MS, ...more });
  return Object.assign(client, { run, [Symbol.asyncDispose]: () => client.close() });
}

const textsOf = ({ content }) => content.map(({ text }) => text.trim());

Deno.test("acceptance 8: MCP tool: the official client gets answers, verdicts and tool errors", async (t) => {
  await using project = await served();
  await using client = await connect(project);

  await t.step("an answer, with progress", async () => {
    const progress: string[] = [];
    const result = await client.run(
      { name: "greet", args: { who: "{{word}} $1", word: 7 }, stdin: "Earlier talk" },
      { onprogress: ({ message }) => progress.push(message) },
    );
    assertEquals(textsOf(result), ["7, {{word}} $1. Earlier talk"]);
    assertEquals([result.isError, result.structuredContent.verdict], [false, null]);
    assertEquals(progress.includes("Asking scripted"), true);
    const free = await client.run({ name: "free", args: { ARGUMENTS: "--model=x a=b" } });
    assertEquals(textsOf(free), ["Say --model=x a=b"]);
  });

  await t.step("a failed verdict is an answer, and a missing one an error", async () => {
    const judge = (answer: string) => client.run({ name: "judge", args: { answer } });
    assertEquals(textsOf(await judge("YES")), ["YES", "Verdict: pass"]);
    const failed = await judge("NO");
    assertEquals([failed.isError, failed.structuredContent.verdict], [false, "fail"]);
    assert((await judge("PERHAPS")).isError);
  });

  await t.step("a model gets no path, no trust and no prompt that is closed to it", async () => {
    const refusals = [
      [{ name: "./notes.md" }, "Cannot find prompt"],
      [{ name: project.path("notes.md") }, "Cannot find prompt"],
      [{ name: "notes.md" }, "Cannot find prompt"],
      [{ name: "gret" }, 'Did you mean "greet"'],
      [{ name: "deploy" }, "disable-model-invocation"],
      [{ name: "status", args: { trust: "true" } }, "not trusted"],
      [{ name: "greet" }, "who"],
      [{ name: "greet", args: { who: "crash" } }, "out of order"],
      [{ name: 7 }, "name"],
    ] as const;
    for (const [input, cause] of refusals) {
      const result = await client.run(input);
      assert(result.isError, JSON.stringify(input));
      assertStringIncludes(textsOf(result)[0], cause);
    }
    assertFalse(project.exists("ran"));
  });

  await t.step("args are variables, never options", async () => {
    const args = { who: "you", out: "leak.txt", agent: "none", "dry-run": "true" };
    assertEquals((await client.run({ name: "greet", args })).structuredContent.agent, "scripted");
    assertFalse(project.exists("leak.txt"));
  });

  await t.step("calls overlap, and a cancelled one ends its agent alone", async () => {
    const cancel = new AbortController();
    const dropped = client.run({ name: "greet", args: { who: "wait:a" } }, {
      signal: cancel.signal,
    });
    const kept = client.run({ name: "greet", args: { who: "wait:b" } });
    const pid = await eventually(() =>
      project.exists("a.pid") && project.exists("b.pid") && Number(project.read("a.pid"))
    );
    cancel.abort();
    await assertRejects(() => dropped);
    await eventually(() => !project.processes().some((process) => process.pid === pid));
    project.write({ b: "" });
    assertEquals(textsOf(await kept), ["Hello, wait:b."]);
  });

  await t.step("a message past the limit is refused, and the server lives on", async () => {
    const stdin = "x".repeat(11 * 1024 * 1024);
    await assertRejects(() => client.run({ name: "greet", stdin }), Error, "larger than 10 MiB");
    assertEquals(textsOf(await client.run({ name: "greet", args: { who: "b" } })), ["Hello, b."]);
  });
});

for (const [era, options] of [["2025", {}], ["2026", { versionNegotiation: { mode: "auto" } }]]) {
  Deno.test(`prompts are listed and rendered, and edits picked up (protocol of ${era})`, async () => {
    await using project = await served();
    let changes = 0;
    const listChanged = { prompts: { autoRefresh: false, onChanged: () => changes++ } };
    await using client = await connect(project, { options: { ...options, listChanged } });
    const forModels =
      JSON.parse(textsOf(await client.callTool({ name: "list_prompts" }))[0]).prompts;
    assertEquals(forModels.find(({ name }) => name === "greet").args, [
      { name: "who", description: "Whom to greet", required: true },
      { name: "word", required: false, default: "Hello" },
    ]);
    assertFalse(forModels.some(({ name }) => name === "deploy"));

    const { prompts } = await client.listPrompts();
    const argumentsOf = (name: string) =>
      prompts.find((prompt) => prompt.name === name).arguments.map(({ name }) => name);
    assertEquals([argumentsOf("greet"), argumentsOf("deploy")], [["who", "word"], ["ARGUMENTS"]]);
    const get = async (name: string, values = {}) =>
      (await client.getPrompt({ name, arguments: values })).messages[0].content.text.trim();
    assertEquals(await get("greet", { who: "you", word: "" }), "Hello, you.");
    await assertRejects(() => get("./notes.md"), Error, "Cannot find prompt");
    await assertRejects(() => get("status"), Error, "not trusted");
    await assertRejects(() => get("review"), Error, "it is a workflow");

    project.write({ "prompts/commands/free.md": "Edited", "prompts/commands/new.md": "New" });
    assertEquals([await get("free"), await get("new")], ["Edited", "New"]);
    await eventually(() => changes > 0);
    assert((await client.listPrompts()).prompts.some(({ name }) => name === "new"));
  });
}

Deno.test("--agent beside --mcp chooses who answers", async () => {
  await using project = await scratchProject({ files: FILES });
  project.useCommandAgent("echo second", "second");
  project.useCommandAgent("echo default");
  await using client = await connect(project, { args: ["--agent", "second"] });
  assertEquals(textsOf(await client.run({ name: "free" })), ["second"]);
});

Deno.test("nested runs stop at depth 3", async () => {
  await using project = await served();
  for (const [depth, refused] of [["2", false], ["3", true]] as const) {
    await using client = await connect(project, { env: { PROMPT_RUN_DEPTH: depth } });
    assertEquals((await client.run({ name: "free" })).isError, refused);
  }
});

const line = (message: object) => `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`;
const OPENING = line({
  id: 1,
  method: "initialize",
  params: {
    protocolVersion: "2025-06-18",
    capabilities: {},
    clientInfo: { name: "t", version: "1" },
  },
}) + line({ method: "notifications/initialized" });

for (
  const [ending, code] of [["stdin", 0], ["stdout", 0], ["SIGINT", 130], ["SIGHUP", 129]] as const
) {
  Deno.test(`the MCP server leaves no process behind when ended by ${ending}`, async () => {
    await using project = await served();
    const server = project.spawn(["--mcp"]);
    const params = { name: "run_prompt", arguments: { name: "greet", args: { who: "wait:a" } } };
    await server.write(OPENING + line({ id: 2, method: "tools/call", params }));
    await eventually(() => project.exists("a.pid"));
    if (ending === "stdin") await server.closeStdin();
    else if (ending === "stdout") {
      await server.closeStdout();
      // Only a write shows that the reader has gone, and on Deno 1 only the second.
      await eventually(async () => {
        await server.write(line({ id: crypto.randomUUID(), method: "ping" }));
        return await settlesWithin(server.done, 100);
      });
    } else server.kill(ending);
    assertEquals((await server.done).code, code);
    await project.assertNothingLeft();
  });
}

Deno.test("null for a field that is left out, and an object sent as JSON, are taken as meant", async () => {
  await using project = await served();
  await using client = await connect(project);
  const texts = [];
  for (
    const input of [{ name: "free", args: null, stdin: null }, {
      name: "greet",
      args: '{"who":"Ada"}',
    }]
  ) {
    texts.push(
      (await client.callTool({ name: "run_prompt", arguments: input })).structuredContent.result
        .trim(),
    );
  }
  assertEquals(texts, ["Say", "Hello, Ada."]);
});

Deno.test("an argument is completed from its choices", async () => {
  await using project = await served({
    ...FILES,
    "prompts/commands/paint.md":
      "---\nargs: [{ name: colour, choices: [red, rose, blue] }]\n---\n{{colour}}",
  });
  await using client = await connect(project);
  const complete = async (name: string) =>
    (await client.complete({
      ref: { type: "ref/prompt", name },
      argument: { name: "colour", value: "R" },
    })).completion.values;
  assertEquals([await complete("paint"), await complete("nosuch")], [["red", "rose"], []]);
});
