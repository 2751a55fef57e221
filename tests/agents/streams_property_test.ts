import { assert, assertEquals } from "@std/assert";
import * as fc from "fast-check";
import { AcpReader } from "../../lib/agents/acp/reader.ts";
import { CLAUDE_EVENTS, ClaudeReader } from "../../lib/agents/claude/reader.ts";
import { EventLines } from "../../lib/agents/event_lines.ts";
import { namesIn, variablesIn } from "../../lib/agents/gemini/env_files.ts";
import { GEMINI_EVENTS, GeminiReader } from "../../lib/agents/gemini/reader.ts";
import { keepAccepted } from "../../lib/agents/gemini/verify.ts";
import type { AgentEvent } from "../../lib/agents/mod.ts";
import { AgentError } from "../../lib/base/mod.ts";
import { assertReached, checkProperty } from "../support/property.ts";

const SPEAKER = { label: "Agent" };
const SUCCESS = { claude: { is_error: false }, gemini: { status: "success" } };
const KEYS = ("subtype message content event delta text id model role status error errors result " +
  "usage stats is_error stop_reason tool_id tool_use_id permission_denials severity _meta kind " +
  "toolCallId attempt name input").split(" ");
const WORDS = ("text tool_use tool_result text_delta message_start message_delta api_retry init " +
  "success assistant completed tool_call agent_message_chunk 1").split(" ");

/** JSON in the vocabulary of the protocols, but of any shape. */
const { fields } = fc.letrec<{ value: unknown; fields: Record<string, unknown> }>((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(...WORDS),
    fc.jsonValue({ maxDepth: 1 }),
    fc.array(tie("fields"), { maxLength: 2 }),
    tie("fields"),
  ),
  fields: fc.dictionary(fc.constantFrom("type", ...KEYS), tie("value"), { maxKeys: 6 }),
}));
const text = fc.string({ unit: "grapheme", minLength: 1 });
const pieces = fc.array(text, { minLength: 1, maxLength: 4 });

function answerOf(name: "claude" | "gemini", lines: string[]): string[] | undefined {
  const output = new EventLines(SPEAKER, name === "claude" ? CLAUDE_EVENTS : GEMINI_EVENTS);
  const reader = name === "claude" ? new ClaudeReader({}) : new GeminiReader({});
  const events = lines.flatMap((line) => output.read(line)).flatMap((it) => [...reader.read(it)]);
  return finalOf(events);
}

const finalOf = (events: AgentEvent[]) => events.find((it) => it.type === "done")?.answer.messages;

function orAgentError<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof AgentError)) throw error;
  }
}

for (const [name, types] of [["claude", CLAUDE_EVENTS], ["gemini", GEMINI_EVENTS]] as const) {
  Deno.test(`${name}: no output crashes the reader, and only a result makes an answer`, async () => {
    const event = fc.tuple(fc.constantFrom(...types), fields)
      .map(([type, rest]) => JSON.stringify(Object.assign({ type }, rest, { type })));
    const torn = fc.tuple(event, fc.nat(80)).map(([line, length]) => line.slice(0, length));
    // Random fields almost never spell a success.
    const success = fields.map((rest) =>
      JSON.stringify({ ...rest, type: "result", ...SUCCESS[name] })
    );
    const said = text.map((content) =>
      JSON.stringify(
        name === "claude"
          ? { type: "assistant", message: { id: "1", content: [{ type: "text", text: content }] } }
          : { type: "message", role: "assistant", content },
      )
    );
    let answers = 0;
    await checkProperty(
      fc.property(
        fc.array(fc.oneof(event, event, event, torn, fc.string(), said, success)),
        (lines) => {
          const messages = orAgentError(() => answerOf(name, lines));
          if (messages === undefined) return;
          if (messages.length > 0) answers++;
          assert(lines.some((line) => line.includes('"type":"result"')));
          assert(messages.every((message) => typeof message === "string"));
        },
      ),
      { numRuns: 400 },
    );
    assertReached(answers, 15);
  });
}

Deno.test("no update crashes the ACP reader", async () => {
  await checkProperty(fc.property(fc.array(fc.tuple(fc.constantFrom(...WORDS), fields)), (all) => {
    const reader = new AcpReader(SPEAKER, {});
    for (const [sessionUpdate, rest] of all) Array.from(reader.read({ ...rest, sessionUpdate }));
    const messages = finalOf([...reader.finish({ stopReason: "end_turn" }, undefined)]);
    assert(messages?.every((message) => typeof message === "string"));
  }));
});

Deno.test("claude: the answer is the last attempt, announced or not", async () => {
  const attempt = fc.record({ pieces, blockEnded: fc.boolean(), announced: fc.boolean() });
  await checkProperty(fc.property(fc.array(attempt, { maxLength: 3 }), pieces, (broken, last) => {
    const all = [...broken, { pieces: last, blockEnded: true, announced: false }];
    const events = all.flatMap(({ pieces, blockEnded, announced }, id) => [
      { type: "stream_event", event: { type: "message_start", message: { id: `${id}` } } },
      ...pieces.map((text) => ({
        type: "stream_event",
        event: { delta: { type: "text_delta", text } },
      })),
      blockEnded && {
        type: "assistant",
        message: { id: `${id}`, content: [{ type: "text", text: pieces.join("") }] },
      },
      announced && { type: "system", subtype: "api_retry" },
    ]);
    const result = { type: "result", is_error: false, result: last.join("") };
    const lines = [...events, result].filter(Boolean).map((event) => JSON.stringify(event));
    assertEquals(answerOf("claude", lines), [last.join("")]);
  }));
});

Deno.test("gemini: the answer is the attempt that was accepted", async () => {
  const words = fc.stringMatching(/^[\w:!]([\w:! \n]*\w)?$/);
  await checkProperty(fc.property(fc.array(words, { maxLength: 3 }), words, (broken, last) => {
    const deltas = [...broken, last].map((content) => ({
      type: "message",
      role: "assistant",
      content,
    }));
    const lines = [...deltas, { type: "result", status: "success" }].map((it) =>
      JSON.stringify(it)
    );
    const streamed = { messages: answerOf("gemini", lines)!, toolCalls: 0, raw: null };
    assertEquals(keepAccepted(streamed, [{ content: last }]).messages, [last]);
  }));
});

Deno.test("every variable of a .env is found, however it is written", async () => {
  const line = fc.record({
    lead: fc.constantFrom("", "  ", "\t", "export ", "\uFEFF"),
    name: fc.stringMatching(/^V[\w.-]{0,8}$/),
    sign: fc.constantFrom("=", " = ", ": "),
    quote: fc.constantFrom("", "'", '"'),
    value: fc.stringMatching(/^[\w:/=.-]*$/),
    end: fc.constantFrom("\n", "\r\n", "\r", " # note\n\n"),
  });
  const lines = fc.uniqueArray(line, { selector: ({ name }) => name });
  await checkProperty(fc.property(lines, (lines) => {
    const text = lines.map(({ lead, name, sign, quote, value, end }) =>
      [lead, name, sign, quote, value, quote, end].join("")
    ).join("");
    assertEquals(namesIn(text), lines.map(({ name }) => name));
    assertEquals(variablesIn(text), Object.fromEntries(lines.map((it) => [it.name, it.value])));
  }));
});
