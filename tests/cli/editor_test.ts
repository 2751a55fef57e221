import { assertEquals } from "@std/assert";
import { Editor } from "../../lib/cli/terminal/editor.ts";
import { KeyDecoder } from "../../lib/cli/terminal/keys.ts";
import { draw, erase, layOut, tabulate } from "../../lib/cli/terminal/layout.ts";

const [UP, DOWN, RIGHT, LEFT] = ["\x1b[A", "\x1b[B", "\x1b[C", "\x1b[D"];
const paste = (text: string) => `\x1b[200~${text}\x1b[201~`;

/** The text after these keys, with `|` at the cursor, or `⏎` at its end once it is sent. */
function after(input: string, editor = new Editor(["first", "second"])) {
  for (const key of new KeyDecoder().push(input)) if (editor.press(key)) return `${editor.text}⏎`;
  const { text, cursor } = editor.shown;
  return `${text.slice(0, cursor)}|${text.slice(cursor)}`;
}

const EDITS: [name: string, input: string, expected: string][] = [
  ["inserts at the cursor", `ac${LEFT}b`, "ab|c"],
  ["stops at both ends", `a${LEFT}${LEFT}\x7fb${RIGHT}${RIGHT}\x1b[3~`, "ba|"],
  ["has Home and End", "b\x01a\x1b[Fc", "abc|"],
  ["deletes a whole emoji", "a👨‍👩‍👧\x7f", "a|"],
  ["steps over a letter with its accent", `xe\u0301${LEFT}`, "x|e\u0301"],
  ["moves by words", "one two  three\x1bb\x1b[1;5D\x1bf", "one two|  three"],
  ["cuts a word and brings it back", "one two \x17\x01\x19", "two |one "],
  ["cuts within the line", `${paste("ab\ncd")}${LEFT}\x15\x0b`, "ab\n|"],
  ["recalls, and keeps the draft", `new${UP}${UP}${UP}!${DOWN}${DOWN}${DOWN}`, "new|"],
  ["sends a recalled line", `${UP}${UP}\r`, "first⏎"],
  ["moves between lines before it recalls", `${paste("日本語\nab")}${UP}`, "日本|語\nab"],
  ["takes a paste as text", paste("a\r\nb\r\tc\x1b[A\x04\n"), "a\nb\n\tc\x1b[A\x04\n|"],
  ["adds a line with Alt-Enter", "a\x1b\rb\r", "a\nb⏎"],
  ["adds a line after a lone backslash", "a \\\rb\r", "a\nb⏎"],
  ["sends a path that ends in a backslash", "C:\\\r", "C:\\⏎"],
  ["ignores keys that it does not know", "a\x1b[15~\x1bOP\x00\x1bxb", "ab|"],
];

for (const [name, input, expected] of EDITS) {
  Deno.test(`the editor ${name}`, () => assertEquals(after(input), expected));
}

Deno.test("Tab completes as far as the names agree, and then lists them", () => {
  const names = ["/dev:review ", "/dev:rebase ", "/exit "];
  const editor = new Editor();
  after("/d", editor);
  assertEquals([editor.complete(names), editor.text], [[], "/dev:re"]);
  assertEquals(editor.complete(names), ["/dev:rebase", "/dev:review"]);
  after("v", editor);
  assertEquals([editor.complete(names), editor.text], [[], "/dev:review "]);
});

Deno.test("CRLF is one Enter, and a lone Escape swallows nothing after a pause", () => {
  const decoder = new KeyDecoder();
  assertEquals([...decoder.push("\r"), ...decoder.push("\n\n\x1b")], ["submit", "submit"]);
  decoder.forgetEscape();
  assertEquals(decoder.push("b"), [{ text: "b" }]);
});

Deno.test("Ctrl-C ends a paste that lost its end mark", () => {
  const decoder = new KeyDecoder();
  assertEquals(decoder.push("\x1b[200~half of it"), []);
  assertEquals(decoder.push("\x03"), [{ text: "half of it", isPasted: true }, "interrupt"]);
});

Deno.test("a wide character that does not fit moves to the next row", () => {
  const frame = layOut({ prompt: "> ", text: "a日本語\nb", cursor: 3 }, { columns: 9, rows: 9 });
  assertEquals(frame.rows.map(({ text }) => text), ["> a日本", "語", "  b"]);
  assertEquals(frame.cursor, { row: 1, column: 0 });
  assertEquals(draw(frame), "> a日本\r\n語\r\n  b\r\x1b[1A");
  assertEquals(erase(frame, 9), "\r\x1b[1A \x1b[J\r");
  assertEquals(erase(frame, 5), "\r\x1b[2A \x1b[J\r");
});

Deno.test("a draft taller than the screen shows the rows around the cursor", () => {
  const text = Array.from({ length: 100_000 }, (_, index) => `line ${index}`).join("\n");
  const frame = layOut({ prompt: "> ", text, cursor: text.indexOf("line 500\n") }, {
    columns: 40,
    rows: 4,
  });
  assertEquals(frame.rows.map(({ text }) => text), ["  line 499", "  line 500", "  line 501"]);
  assertEquals(frame.cursor, { row: 1, column: 2 });
});

Deno.test("a long list of names is cut to half a screen", () => {
  const names = ["aa", "日", "c", "d", "e"];
  assertEquals(tabulate(names, { columns: 9, rows: 4 }), "aa  日\nc   d\nand 1 more\n");
});
