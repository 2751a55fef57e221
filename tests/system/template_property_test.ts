import { assertEquals } from "@std/assert";
import * as fc from "fast-check";
import { interpolate } from "../../lib/system/mod.ts";
import { checkProperty } from "../support/property.ts";

const SYNTAX = ["${", "}", "{", "`", "\\", "$", "'", '"', "(", ")", "=>", "?", ":", ".", "\n", " "];
const noise = fc.array(fc.oneof(fc.constantFrom(...SYNTAX, "A", "\\u{", "/*"), fc.string()), {
  maxLength: 20,
}).map((pieces) => pieces.join(""));
const dialects = fc.constantFrom("markdown" as const, "javascript" as const);

const VARIABLES = { S: "text", E: "", N: 4, O: { a: { b: "deep" } }, L: [1, 0, 2], F: String };

/** Well-typed expressions, so that JavaScript and the interpreter must agree on each. */
const { text: expressions } = fc.letrec<Record<"text" | "number" | "test", string>>((tie) => {
  const [text, number, test] = [tie("text"), tie("number"), tie("test")];
  const form = (pattern: string, ...parts: fc.Arbitrary<string>[]) =>
    fc.tuple(...parts).map((values) => pattern.replace(/#(\d)/g, (_, index) => values[index]!));
  const either = (...choices: fc.Arbitrary<string>[]) => fc.oneof({ maxDepth: 4 }, ...choices);
  return {
    text: either(
      fc.oneof(
        fc.constantFrom("S", "E", "O.a.b", "O['a']?.b"),
        noise.map((s) => JSON.stringify(s)),
      ),
      form("(#0 ? #1 : #2)", test, text, text),
      form("`<${#0}|${#1}>`", text, number),
      form("(#0 + #1)", text, number),
      form("(#0 || #1)", text, text),
      form("F(#0)", number),
      form("({k: #0}).k", text),
      form("L.filter(x => x > #0).map(x => { let y = x + #1; return y }).join(#1)", number, text),
    ),
    number: either(
      fc.oneof(fc.constantFrom("N", "L.length", "L[2]"), fc.nat(9).map(String)),
      form("(#0 #1 #2)", number, fc.constantFrom("+", "-", "*"), number),
      form("(#0 / 4)", number),
      form("#0.length", text),
    ),
    test: either(
      fc.constantFrom("true", "null", "E", "O.missing"),
      form("!#0", test),
      form("(#0 #1 #2)", test, fc.constantFrom("&&", "||", "??"), test),
      form("(#0 #1 #2)", number, fc.constantFrom("<", ">=", "===", "!=="), number),
      form("(#0 #1 #2)", text, fc.constantFrom(">", "<=", "==="), text),
    ),
  };
});

Deno.test("an expression has the value that JavaScript gives it", () =>
  checkProperty(
    fc.property(expressions, dialects, (expression, dialect) => {
      const oracle = new Function(...Object.keys(VARIABLES), `return ${expression}`);
      assertEquals(interpolate(`[\${${expression}}]`, VARIABLES, dialect), {
        text: `[${oracle(...Object.values(VARIABLES))}]`,
        faults: [],
      });
    }),
    { numRuns: 300 },
  ));

Deno.test("a value goes in unchanged, whatever it holds", () =>
  checkProperty(fc.property(noise, dialects, (value, dialect) => {
    const { text } = interpolate("<${A}|${`${A}`}>", { A: value }, dialect);
    assertEquals(text, `<${value}|${value}>`);
  })));

Deno.test("escaped text comes back as it was", () =>
  checkProperty(fc.property(noise, (text) => {
    const markdown = text.replaceAll("${", () => "\\${");
    assertEquals(interpolate(markdown, {}), { text, faults: [] });
    const javascript = text.replace(/[\\`$]/g, "\\$&");
    assertEquals(interpolate(javascript, {}, "javascript"), { text, faults: [] });
  })));

Deno.test("any text can be filled, and each fault points at its expression", () =>
  checkProperty(
    fc.property(noise, dialects, (template, dialect) => {
      for (const { offset } of interpolate(template, { A: "a" }, dialect).faults) {
        assertEquals(template.slice(offset, offset + 2), "${");
      }
    }),
    { numRuns: 500 },
  ));
