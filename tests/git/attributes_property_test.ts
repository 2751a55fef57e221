import { assertEquals } from "@std/assert";
import * as fc from "fast-check";
import { attributesFrom } from "../../lib/git/mod.ts";
import { scratchProject } from "../support/project.ts";
import { checkProperty } from "../support/property.ts";

const PATHS = [
  "a",
  "a.js",
  "b.js",
  "{a,b}.js",
  "a b",
  "é",
  "x/a",
  "x/a.js",
  "x/y/a.js",
  "y/x/b",
  "y/x",
];
const PATTERNS = String
  .raw`* *.js a /a x x/ x/* x/** **/x/* x/**/a.js ** ?.js [ab].js [!a].js [^a].js
  {a,b}.js "a\040b" "\303\251" !a #a y/* /*.js ./a a\.js [[:alpha:]] [z-a] **/a x**`.split(/\s+/);
const STATES = ["linguist-generated", "-linguist-generated", "!linguist-generated"]
  .concat("linguist-generated=true", "linguist-generated=false", "made", "text");

Deno.test("attributes are read as git reads them", async () => {
  await using project = await scratchProject();
  const rule = fc.tuple(fc.constantFrom(...PATTERNS), fc.constantFrom(...STATES));
  const file = fc.tuple(fc.array(rule, { maxLength: 4 }), fc.constantFrom("\n", "\r\n"))
    .map(([rules, end]) => rules.map((words) => words.join("\t") + end).join(""));
  await checkProperty(fc.property(file, file, (rules, inner) => {
    const top = `[attr]made linguist-generated\n${rules}`;
    project.write({ ".gitattributes": top, "x/.gitattributes": inner });
    const fields = project.git("check-attr", "-z", "linguist-generated", ...PATHS).split("\0");
    const marksOf = attributesFrom(new Map([["", top], ["x/", inner]]));
    assertEquals(
      PATHS.filter((path) => marksOf(path).generated),
      PATHS.filter((_, index) => /^(set|true)$/.test(fields[index * 3 + 2]!)),
    );
  }));
});
