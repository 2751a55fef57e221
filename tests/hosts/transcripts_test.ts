import { assertEquals, assertThrows } from "@std/assert";
import { PromptRunError } from "../../lib/base/mod.ts";
import { readClaudeTranscript, readGeminiTranscript } from "../../lib/hosts/mod.ts";
import { lastTurnsOf } from "../../lib/workspace/mod.ts";
import { jsonLines, said } from "../chat/support.ts";
import { scratchProject } from "../support/project.ts";

async function read(reader: (path: string) => unknown, text: string) {
  await using project = await scratchProject({ git: false, files: { transcript: text } });
  return reader(project.path("transcript"));
}

const user = (id: string, text: string) => ({ id, type: "user", content: [{ text }] });
const gemini = (id: string, content: unknown) => ({ id, type: "gemini", content });

Deno.test("a Gemini transcript gives what was said, after its patches and rewinds", async () => {
  const text = jsonLines(
    { sessionId: "s", kind: "main" },
    { $set: { messages: [user("0", "<session_context>\nfiles\n</session_context>")] } },
    { ...user("1", "see a.txt and its text"), displayContent: [{ text: "see @a.txt" }] },
    gemini("2", "draft"),
    { $patch: { updates: [{ id: "2", content: [{ text: "hm", thought: true }, { text: "A" }] }] } },
    { id: "3", type: "user", content: [{ functionResponse: {} }] },
    { id: "4", type: "info", content: "Update available" },
    gemini("5", ""),
    gemini("5", "B"),
    user("6", "rewound"),
    gemini("7", "rewound too"),
    { $rewindTo: "6" },
    user("8", "removed"),
    gemini("9", "C"),
    { id: "10", type: "user", content: [{ text: "/x" }, { text: "<hook_context>…" }] },
    { $patch: { removeIds: ["8"], orderIds: ["10", "9"] } },
    { $set: { lastUpdated: "now" } },
  );
  assertEquals(
    await read(readGeminiTranscript, `${text}{"id":"11","type":"us`),
    said("see @a.txt", "A\n\nB", "/x", "C"),
  );
});

Deno.test("an older Gemini's transcript is one JSON object", async () => {
  const messages = [{ id: "1", type: "user", content: "hi" }, gemini("2", "hello")];
  const text = JSON.stringify({ sessionId: "s", messages }, null, 2);
  assertEquals(await read(readGeminiTranscript, text), said("hi", "hello"));
});

Deno.test("a Claude transcript gives the live branch, across a compaction", async () => {
  const line = (uuid: string, parentUuid: string | null, type: string, content: unknown) => ({
    uuid,
    parentUuid,
    type,
    message: { content },
  });
  const command = "<command-message>x</command-message>\n<command-name>/x</command-name>\n" +
    "<command-args>a b</command-args>";
  const text = jsonLines(
    { type: "queue-operation" },
    line("1", null, "user", [{ text: "<system-reminder>…" }, { type: "text", text: "first" }]),
    { uuid: "2", parentUuid: "1", type: "attachment" },
    line("3", "2", "assistant", [{ type: "thinking", thinking: "hm" }, { text: "Looking." }]),
    line("4", "3", "user", [{ type: "tool_result", content: "output" }]),
    line("5", "4", "assistant", [{ type: "text", text: "Found." }]),
    line("6", "5", "user", "rewound"),
    { uuid: "7", parentUuid: null, logicalParentUuid: "5", type: "system" },
    { ...line("8", "7", "user", "a summary"), isCompactSummary: true },
    line("9", "8", "user", command),
    { ...line("10", "9", "user", "the command's body"), isMeta: true },
    { uuid: "11", type: "assistant", message: { model: "<synthetic>", content: "API Error" } },
    { ...line("12", null, "user", "to a subagent"), isSidechain: true },
  );
  assertEquals(
    await read(readClaudeTranscript, text),
    said("first", "Looking.\n\nFound.", "/x a b"),
  );
});

Deno.test("a huge transcript is read from its end", async () => {
  const message = (content: string) => ({ type: "user", message: { content } });
  const text = jsonLines(message("x".repeat(33 * 1024 * 1024)), message("last"));
  assertEquals(await read(readClaudeTranscript, text), said("last"));
});

Deno.test("a transcript that cannot be read is named", () => {
  const error = assertThrows(() => readGeminiTranscript("/no/such"), PromptRunError, "No such");
  assertEquals(error.details.path, "/no/such");
});

Deno.test("only a text that opens with a speaker is cut into turns", () => {
  assertEquals(lastTurnsOf("User: a\nAssistant: b\nc\nUser: d", 2), "Assistant: b\nc\nUser: d");
  const notes = "Personas\nUser: admin\nUser: guest\nUser: owner";
  assertEquals(lastTurnsOf(notes, 1), notes);
});
