import { assert, assertEquals } from "@std/assert";
import * as fc from "fast-check";
import { PromptRunError } from "../../lib/base/mod.ts";
import { parseCommandLine } from "../../lib/cli/parse.ts";
import { runShell } from "../../lib/process/mod.ts";
import { OUR_KEYS, readWords, splitLine } from "../../lib/prompt/mod.ts";
import { parseTemplate } from "../../lib/prompt/template/template.ts";
import { scratchProject, shellLine } from "../support/project.ts";
import { checkProperty } from "../support/property.ts";
import { promptOf, renderIn } from "./support.ts";

const mix = (...pieces: string[]) =>
  fc.array(fc.oneof(fc.constantFrom(...pieces), fc.string({ maxLength: 4, unit: "grapheme" })), {
    maxLength: 14,
  })
    .map((parts) => parts.join(""));

const yaml = mix(
  "[",
  "]",
  "{",
  "}",
  ": ",
  "- ",
  '"',
  "'",
  "\n",
  "\n  ",
  "\t",
  "&a ",
  "*a",
  "|",
  "#",
  "name",
  "!!map ",
  "__proto__",
  ", ",
);
const syntax = mix(
  "{{v}}",
  "{{",
  "}}",
  "$1",
  "$0",
  "$ARGUMENTS",
  "$&",
  "%s",
  " @f.txt",
  " !`",
  "`",
  "!{",
  "{% ",
  "\n",
  "\r\n",
  " ",
  "```",
  "'",
  '"',
  "$(",
  ")",
  ";",
  "*",
);
const lines = fc.array(fc.tuple(fc.constantFrom(...OUR_KEYS, "other"), yaml), { maxLength: 5 })
  .map((pairs) => pairs.map(([key, value]) => `${key}: ${value}\n`).join(""));

function onlyOurErrors(error: unknown): undefined {
  if (!(error instanceof PromptRunError)) throw error;
}

Deno.test("no header crashes the reader", () =>
  checkProperty(
    fc.property(
      fc.oneof(lines, yaml),
      fc.constantFrom(["---\n", "---\n"], ["<!--\n", "-->\n"], ["---\n", ""]),
      async (keys, [open, close]) => {
        const prompt = await promptOf(`${open}${keys}\n${close}Body`).catch(onlyOurErrors);
        assert(prompt === undefined || prompt.header.body.endsWith("Body"));
      },
    ),
    { numRuns: 500 },
  ));

Deno.test("whatever other keys hold, a fail_sentinel is read or refused", () =>
  checkProperty(
    fc.property(yaml, yaml, async (before, after) => {
      const text = `---\ndescription: ${before}\nfail_sentinel: '^NO'\nother: ${after}\n---\nBody`;
      const prompt = await promptOf(text).catch(onlyOurErrors);
      assert(prompt === undefined || prompt.metadata.rules.fail?.written === "^NO");
    }),
    { numRuns: 300 },
  ));

Deno.test("a body with no backslash is the sum of its segments", () =>
  checkProperty(
    fc.property(syntax, fc.constantFrom("markdown", "toml"), (body, dialect) => {
      fc.pre(!body.includes("\\"));
      const { segments } = parseTemplate(body, dialect as "markdown");
      assertEquals(
        segments.map((segment) => typeof segment === "string" ? segment : segment.raw).join(""),
        body,
      );
    }),
    { numRuns: 500 },
  ));

Deno.test("any value comes through every dialect unchanged", async () => {
  await using project = await scratchProject({
    git: false,
    files: {
      "f.txt": "FILE",
      "prompts/commands/plain.md": "<{{v}}|$1>",
      "prompts/commands/fluid.liquid": "<{{ v }}|{{ ARGUMENTS }}>",
      ".gemini/commands/table.toml": 'prompt = "<{{v}}|{{args}}>"',
    },
  });
  await checkProperty(
    fc.property(syntax, fc.constantFrom("plain", "fluid", "table"), async (value, name) => {
      assertEquals(
        await renderIn(project, { name, variables: { v: value }, words: ["--", value] }),
        `<${value}|${value}>`,
      );
    }),
  );
});

Deno.test("any value reaches a command as data, in any quotes", async () => {
  await using project = await scratchProject({ git: false });
  const frames = [["printf %s <", ">"], ["printf %s '<", ">'"], ['printf %s "<', '>"'], [
    "printf %s \"$(printf %s '<",
    ">')\"",
  ], ["printf %s $'<", ">'"]];
  await checkProperty(
    fc.property(syntax, fc.constantFrom(...frames), async (value, [before, after]) => {
      fc.pre(!value.includes("\0"));
      const parts = [before!.replace("<", "_"), { value }, after!.replace(">", "_")];
      const { stdout } = await runShell(parts, {
        ...project.place(),
        signal: new AbortController().signal,
      });
      assertEquals(stdout, `_${value}_`);
    }),
    { numRuns: 40 },
  );
});

Deno.test("quoted words split back into themselves", () =>
  checkProperty(
    fc.property(fc.array(syntax), (words) => assertEquals(splitLine(shellLine(words)), words)),
  ));

Deno.test("no word after a prompt's name is lost or reordered", () => {
  const word = fc.oneof(
    fc.constantFrom("--a", "a=1", "--b=2", "-x", "--list", "007", ""),
    syntax.map((text) => `w${text}`),
  );
  return checkProperty(fc.property(fc.array(word), fc.nat(), (words, at) => {
    const line = parseCommandLine([
      "t",
      ...words.toSpliced(at % (words.length + 1), 0, "--dry-run"),
    ]);
    assertEquals([line.words, line.options], [["t", ...words], { "dry-run": true }]);
    assertEquals(
      readWords(words, new Map([["a", undefined]])).flatMap(({ typed }) => typed),
      words,
    );
  }));
});
