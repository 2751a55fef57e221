import { assert, assertEquals } from "@std/assert";
import * as fc from "fast-check";
import { parseJsonc } from "../../lib/base/jsonc.ts";
import { JsonDocument } from "../../lib/setup/json_document.ts";
import { checkProperty } from "../support/property.ts";

const gap = fc.constantFrom("", " ", "\n  ", "\r\n\t", " /* note, } */ ", ' // note "é😀", ]\n');
const scalar = fc.constantFrom("1", "null", '"a, // b"', '"😀 /* }"');

function container(open: string, close: string, entries: fc.Arbitrary<string[]>) {
  return fc.tuple(entries, fc.boolean(), gap).map(([items, comma, last]) =>
    `${open}${items.join(",")}${comma && items.length > 0 ? "," : ""}${last}${close}`
  );
}

const spaced = (inner: fc.Arbitrary<string>) =>
  fc.tuple(gap, inner, gap).map((parts) => parts.join(""));
const array = container("[", "]", fc.array(spaced(scalar), { maxLength: 3 }));
const members = fc.array(fc.tuple(gap, spaced(fc.oneof(scalar, array))), { maxLength: 4 })
  .map((all) => all.map(([before, value], index) => `${before}"k${index}":${value}`));
const document = spaced(container("{", "}", members));

const valueOf = (text: string) => parseJsonc(text, "x.json") as Record<string, unknown>;
const notesIn = (text: string) => text.split("note").length;
const visible = (text: string) => text.replace(/\s/g, "");

Deno.test("setting a key keeps all else, and removing it gives the text back", async () => {
  await checkProperty(fc.property(document, (text) => {
    const edited = new JsonDocument(text, "x.json");
    edited.append(["hooks", "Event"], { hooks: [{ command: "x" }] });
    const hooks = { Event: [{ hooks: [{ command: "x" }] }] };
    assertEquals(valueOf(edited.text), { ...valueOf(text), hooks });
    assertEquals(notesIn(edited.text), notesIn(text));
    edited.remove(["hooks", "Event", 0]);
    assertEquals(visible(edited.text), visible(text));
    assertEquals(valueOf(edited.text), valueOf(text));
  }));
});

Deno.test("removing any member keeps the others, and the comments around it", async () => {
  const scalars = fc.array(spaced(scalar), { minLength: 2, maxLength: 4 });
  await checkProperty(fc.property(container("[", "]", scalars), fc.nat(1), (list, index) => {
    const text = `{"list": ${list}}`;
    const edited = new JsonDocument(text, "x.json");
    edited.remove(["list", index]);
    assertEquals(valueOf(edited.text).list, (valueOf(text).list as unknown[]).toSpliced(index, 1));
    assert(notesIn(edited.text) === notesIn(text), edited.text);
  }));
});
