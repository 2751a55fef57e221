import { assert, assertEquals } from "@std/assert";
import * as fc from "fast-check";
import { lastBlockStart, renderMarkdown } from "../../lib/cli/output/markdown.ts";
import { cellsOf } from "../../lib/cli/terminal/characters.ts";
import { checkProperty } from "../support/property.ts";

const block = fc.constantFrom(
  "# Title here",
  "Some **bold words** and 日本語のテキストがここにあります and averyveryverylongwordthatdoesnotfit.",
  "| a | b |\n|---|---|\n| one two three four five six | 漢字漢字漢字 |",
  "> quoted text that goes on and on for a while",
  "```\nx\n\ny\n```",
  "---",
);

Deno.test("rendering fits the width, and comes out the same wherever the stream is cut", async () => {
  await checkProperty(
    fc.property(
      fc.array(block, { minLength: 1 }),
      fc.nat(),
      fc.integer({ min: 12, max: 100 }),
      (blocks, cut, columns) => {
        const text = blocks.join("\n\n");
        const render = (part: string) => renderMarkdown(part, { columns }).filter(Boolean);
        const at = lastBlockStart(text.slice(0, cut % text.length));
        assertEquals([...render(text.slice(0, at)), ...render(text.slice(at))], render(text));
        assert(render(text).every((line) => cellsOf(line) <= columns));
      },
    ),
  );
});

Deno.test("globs, names, numbers and surplus cells are shown as they were written", () => {
  for (
    const text of [
      "Delete src/**/*.ts and lib/**/*.js",
      "__init__.py a*b*c C:\\Users\\*.txt",
      "1. a\n3. b\n7. c",
      "| a | b |\n|-|-|\n| `x || y` | z |",
    ]
  ) {
    assertEquals(renderMarkdown(text, { columns: 60 }).join("\n"), text);
  }
});
