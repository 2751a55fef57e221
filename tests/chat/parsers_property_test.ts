import { assert, assertEquals } from "@std/assert";
import * as fc from "fast-check";
import { parseSlashCommand } from "../../lib/chat/mod.ts";
import { printable } from "../../lib/cli/terminal/characters.ts";
import { Editor } from "../../lib/cli/terminal/editor.ts";
import { type Key, KeyDecoder } from "../../lib/cli/terminal/keys.ts";
import { layOut } from "../../lib/cli/terminal/layout.ts";
import { readClaudeTranscript, readGeminiTranscript } from "../../lib/hosts/mod.ts";
import { formatTurns, lastTurnsOf, parseTurns } from "../../lib/workspace/mod.ts";
import { scratchProject } from "../support/project.ts";
import { checkProperty } from "../support/property.ts";
import { jsonLines, said } from "./support.ts";

const anyText = fc.string({ unit: "binary" });
const keystrokes = fc.array(
  fc.oneof(
    fc.string({ unit: "grapheme", maxLength: 3 }),
    fc.constantFrom(..."\x1b\r\n\t\x7f\x01\x05\x0b\x15\x17\x19\x04[O;1~ \\"),
    fc.constantFrom(...["[A", "[B", "[C", "[D", "b", "d", "[200~", "[201~"].map((s) => `\x1b${s}`)),
  ),
  { maxLength: 60, size: "max" },
).map((pieces) => pieces.join(""));

const spelled = (keys: Key[]) =>
  keys.map((key) => typeof key === "string" ? `<${key}>` : key.text).join("");

Deno.test("keys do not depend on where the input is split", async () => {
  await checkProperty(fc.property(keystrokes, (input) => {
    const decoder = new KeyDecoder();
    const oneByOne = [...input].flatMap((character) => decoder.push(character));
    assertEquals(spelled(oneByOne), spelled(new KeyDecoder().push(input)));
  }));
});

Deno.test("any paste is one piece of text", async () => {
  await checkProperty(fc.property(keystrokes, (text) => {
    fc.pre(!text.includes("\x1b[201~"));
    const keys = new KeyDecoder().push(`\x1b[200~${text}\x1b[201~`);
    assertEquals(keys, [{ text: text.replace(/\r\n?/g, "\n"), isPasted: true }]);
  }));
});

Deno.test("after any keys the draft is whole, fits the screen and sends no control", async () => {
  const size = fc.record({
    columns: fc.integer({ min: 8, max: 40 }),
    rows: fc.integer({ min: 2, max: 9 }),
  });
  await checkProperty(fc.property(keystrokes, size, (input, { columns, rows }) => {
    const editor = new Editor(["one\n日本", "two"]);
    for (const key of new KeyDecoder().push(input)) editor.press(key);
    const { text, cursor } = editor.shown;
    assert(cursor >= 0 && cursor <= text.length && text.slice(0, cursor).isWellFormed());
    const frame = layOut({ prompt: "> ", text, cursor }, { columns, rows });
    assert(frame.rows.length < rows);
    assert(frame.rows.every((row) => row.width < columns && !/\p{Cc}/u.test(row.text)));
    assert(frame.cursor.column <= frame.rows[frame.cursor.row]!.width);
  }));
});

Deno.test("printable text holds no control but tabs and line feeds", async () => {
  await checkProperty(fc.property(fc.string({ unit: "binary-ascii" }), anyText, (one, two) => {
    assertEquals(printable(one + two).replace(/[\t\n]/g, "").match(/\p{Cc}/u), null);
  }));
});

Deno.test("a slash command keeps its line, and its name never leaves a folder", async () => {
  const name = fc.string({ unit: fc.constantFrom(..."ab.:/-é") });
  await checkProperty(fc.property(name, anyText, (name, rest) => {
    assertEquals(parseSlashCommand(`/dev:x ${rest}`), { name: "dev:x", line: rest.trim() });
    const parsed = parseSlashCommand(`/${name}`)?.name ?? "none";
    assert(!/(^|[:/])\.*($|[:/])/.test(parsed), parsed);
  }));
});

Deno.test("formatted turns can be read back, and cut to the last ones", async () => {
  const texts = fc.array(fc.stringMatching(/^[a-z][a-z \n]*[a-z]$/));
  await checkProperty(fc.property(texts, fc.integer({ min: 1, max: 9 }), (texts, limit) => {
    const turns = said(...texts);
    assertEquals(parseTurns(formatTurns(turns)), turns);
    assertEquals(lastTurnsOf(formatTurns(turns), limit), formatTurns(turns.slice(-limit)));
  }));
});

Deno.test("any records give turns that hold text, and the last message survives them", async () => {
  await using project = await scratchProject({ git: false });
  const keys = "id uuid parentUuid type message content text messages $set $patch $rewindTo " +
    "updates removeIds orderIds displayContent";
  const { record } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom("user", "gemini", "assistant", "1", "2", "", 1, null),
      fc.array(tie("value"), { maxLength: 3 }),
      tie("record"),
    ),
    record: fc.dictionary(fc.constantFrom(...keys.split(" ")), tie("value"), { maxKeys: 5 }),
  }));
  const last = { id: "last", type: "user", content: "last", message: { content: "last" } };
  await checkProperty(fc.property(fc.array(record), anyText, (records, noise) => {
    project.write({ transcript: `${jsonLines(...records)}${noise}\n${jsonLines(last)}` });
    for (const reader of [readGeminiTranscript, readClaudeTranscript]) {
      const turns = reader(project.path("transcript"));
      assert(turns.every(({ text }) => text.trim() !== ""));
      assertEquals(turns.at(-1), { role: "user", text: "last" });
    }
  }));
});
