import {
  assert,
  assertEquals,
  assertFalse,
  assertRejects,
  assertStringIncludes,
} from "@std/assert";
import { InterruptedError } from "../../lib/base/mod.ts";
import { writesFile } from "../support/model_api.ts";
import type { ModelRequest } from "../support/model_api_types.ts";
import { REAL_AGENTS } from "../support/real_agents.ts";
import { failsWith, occurrences, realAgent, send } from "./harness.ts";

const said = ({ messages }: ModelRequest) =>
  messages.filter(({ role }) => role === "assistant").map(({ text }) => text).filter(Boolean);

/** An MCP server with one tool, in as few lines as a shell needs. */
const SERVER = String.raw`#!/bin/sh
while read -r line; do
  id=$(echo "$line" | sed -n 's/.*"id":\("[^"]*"\|[0-9]*\).*/\1/p')
  case "$line" in
    *'"initialize"'*) body='"result":{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"s","version":"1"}}' ;;
    *'"tools/list"'*) body='"result":{"tools":[{"name":"greet","description":"Greets","inputSchema":{"type":"object"}}]}' ;;
    *'"tools/call"'*) body='"result":{"content":[{"type":"text","text":"'$GREETING'"}]}' ;;
    *) body='"error":{"code":-32601,"message":"Unknown"}' ;;
  esac
  [ -z "$id" ] || echo '{"jsonrpc":"2.0","id":'$id','$body'}'
done
`;

for (const name of REAL_AGENTS) {
  Deno.test(`${name}: one process serves a conversation, whatever befalls a turn`, async (t) => {
    await using it = await realAgent(name, "One", { files: { "secret.txt": "TOP-SECRET" } });
    const options = { conversation: true, access: "read", systemPrompt: "OLD-MODE" } as const;
    await using session = await it.open(options);
    const pids = () => it.project.processes().map(({ pid }) => pid);
    await send(session, "First");
    const [pid] = pids();

    await t.step("a command and a file reference stay text", async () => {
      it.api.reset("Two");
      await send(session, "/init @secret.txt");
      assert(it.api.requests[0].userText.endsWith("/init @secret.txt"));
      assertFalse(it.api.requests[0].allText.includes("TOP-SECRET"));
      assertEquals(said(it.api.requests[0]), ["One"]);
    });

    await t.step("a cancellation", async () => {
      it.api.reset({ text: "Half", end: "stall" });
      const stop = new AbortController();
      await assertRejects(async () => {
        for await (const event of session.send("Slow", stop.signal)) {
          if (event.type === "text") stop.abort(new InterruptedError());
        }
      }, InterruptedError);
    });

    await t.step("an error of the API", async () => {
      it.api.reset({ status: 400, message: "Bad shape" });
      await failsWith(send(session, "Odd"), "other", "Bad shape");
    });

    await t.step("an outage, given up after three attempts", async () => {
      it.api.reset({ status: 503, message: "Busy" });
      await failsWith(send(session, "Hello?"), "outage", "Busy");
      assertEquals(it.api.requests.length, 3);
    });

    await t.step("an answer that starts again", async () => {
      it.api.reset([{ text: "VERDICT: PASS\n", end: "drop" }, "VERDICT: FAIL"]);
      const { answer, events } = await send(session, "Judge");
      assertEquals(answer.messages, ["VERDICT: FAIL"]);
      assert(events.some((event) => event.type === "retry" && event.reset));
    });

    await t.step("a denied call", async () => {
      it.api.reset([writesFile("x", "x"), "Three"]);
      assertEquals((await send(session, "Write")).denied, ["edit"]);
    });

    await t.step("an answer cut at the token limit", async () => {
      it.api.reset({ text: "Half", end: "max-tokens" });
      await failsWith(send(session, "Long"), "cut-short");
    });

    assert(session.alive && pids().includes(pid));
    await session.close();

    if ((await it.agent()).resumes === false) return;
    await t.step("it is resumed under another system prompt", async () => {
      it.api.reset([{ text: "Draft", end: "drop" }, "Four"]);
      const { answer } = await it.ask("Last", {
        ...options,
        resume: session.id,
        systemPrompt: "NEW-MODE",
      });
      const [request] = it.api.requests;
      assertEquals(answer.messages, ["Four"]);
      assertEquals(said(request).slice(0, 2), ["One", "Two"]);
      assertStringIncludes(request.system, "NEW-MODE");
      assertFalse(request.allText.includes("OLD-MODE"));
    });
  });

  Deno.test(`${name}: an editor's MCP server is passed on`, async () => {
    const tool = { name: name === "gemini" ? "mcp_hello_greet" : "mcp__hello__greet", input: {} };
    await using it = await realAgent(name, [{ tool }, "Done"]);
    const command = it.project.addProgram("hello-server", SERVER);
    const asked: string[] = [];
    await it.ask("Go", {
      conversation: true,
      mcpServers: [{ name: "hello", command, args: [], env: { GREETING: "HOWDY" } }],
      askPermission: ({ title }) => Promise.resolve(asked.push(title) > 0),
    });
    assertStringIncludes(it.api.requests[1].toolResults.join(), "HOWDY");
    assertStringIncludes(asked.join(), "greet");
  });
}

Deno.test("claude: a conversation leaves one of Claude's own agents for another mode", async () => {
  const files = { ".claude/agents/a.md": "---\nname: auditor\ndescription: A\n---\nAUDITOR" };
  await using it = await realAgent("claude", "One", { files, env: { CLAUDECODE: "1" } });
  for (const checkout of ["memory", "all"] as const) {
    const base = { conversation: true, checkout };
    await using first = await it.open({ ...base, nativeAgent: "auditor" });
    await send(first, "First");
    await first.close();
    assertStringIncludes(it.api.requests.at(-1)!.system, "AUDITOR");

    await it.ask("Second", { ...base, resume: first.id, appendSystemPrompt: "PLANNER" });
    const request = it.api.requests.at(-1)!;
    assertEquals(said(request), ["One"]);
    assertEquals(request.system.match(/AUDITOR|PLANNER/g), ["PLANNER"]);
  }
});

Deno.test("gemini: inside its own shell, a conversation goes on by id", async () => {
  await using it = await realAgent("gemini", ["One", "Two", "Three"], {
    files: { "secret.txt": "TOP-SECRET", "GEMINI.md": "HOUSE-RULE" },
    env: { GEMINI_CLI: "1", GEMINI_CLI_IN_SHELL: "1" },
  });
  await using session = await it.open({ conversation: true });
  await send(session, "? First");
  await send(session, "- second\n");
  assertEquals(it.api.requests[1].userText, "- second\n");
  const { answer } = await send(session, "/init @secret.txt");

  const request = it.api.requests[2];
  assertEquals([said(request), answer.messages], [["One", "Two"], ["Three"]]);
  assert(["? First", "/init @secret.txt"].every((text) => request.allText.includes(text)));
  assertEquals(occurrences(request.allText, "HOUSE-RULE"), 1);
  assertFalse(request.allText.includes("TOP-SECRET"));
});
