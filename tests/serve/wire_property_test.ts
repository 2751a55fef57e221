import { assertEquals } from "@std/assert";
import * as fc from "fast-check";
import { Wire } from "../../lib/serve/wire.ts";
import { checkProperty } from "../support/property.ts";

const LIMIT = 1500;
const MALFORMED = ['{"jsonrpc":"2.0","id":5}', '{"jsonrpc":"2.0","id":6,"method":"m","params":3}'];

/** Feeds the text in pieces of `size` bytes, and answers each request with its own params. */
async function exchange(text: string, size: number) {
  const bytes = new TextEncoder().encode(text);
  async function* chunks() {
    for (let at = 0; at < bytes.length; at += size) yield bytes.slice(at, at + size);
  }
  const replies: Record<string, never>[] = [];
  const output = new WritableStream({
    write: (line) => void replies.push(JSON.parse(new TextDecoder().decode(line))),
  });
  const wire = new Wire(chunks(), output, LIMIT);
  for await (const { id, params } of wire.messages()) {
    await wire.send({ jsonrpc: "2.0", id, result: params });
  }
  await wire.serveUntilClosed(new AbortController().signal, () => Promise.resolve());
  return replies;
}

const request = fc.record({
  id: fc.oneof(fc.integer(), fc.stringMatching(/^[\w-]{1,20}$/)),
  text: fc.string({ unit: "grapheme", maxLength: 30 }),
  large: fc.boolean(),
  order: fc.shuffledSubarray(["jsonrpc", "id", "method", "params"], { minLength: 4 }),
});

Deno.test("every request is answered under its own id, however it is cut or how large", async () => {
  const property = fc.property(
    fc.array(request, { maxLength: 5 }),
    fc.integer({ min: 1, max: 4000 }),
    fc.constantFrom("\n", "\r\n", "\n\n"),
    async (requests, size, lineEnd) => {
      const lines = requests.map(({ id, text, large, order }) => {
        const params = { id: "inner", text: large ? '"id":7,'.repeat(300) : text, more: { id: 8 } };
        const fields: Record<string, unknown> = { jsonrpc: "2.0", id, method: "echo", params };
        return JSON.stringify(Object.fromEntries(order.map((key) => [key, fields[key]])));
      });
      const replies = await exchange(lines.join(lineEnd), size);
      assertEquals(
        replies.map(({ id, result, error }) => [id, result?.["text"] ?? error?.["code"]]),
        requests.map(({ id, text, large }) => [id, large ? -32600 : text]),
      );
    },
  );
  await checkProperty(property);
});

Deno.test("a line of garbage gets one error, and the next message is still read", async () => {
  const garbage = fc.oneof(
    fc.json(),
    fc.constantFrom(...MALFORMED),
    fc.string({ unit: "binary", size: "large" }),
  )
    .map((text) => text.replaceAll("\n", " ")).filter((text) => text.trim() !== "");
  await checkProperty(fc.property(garbage, async (line) => {
    const replies = await exchange(
      `${line}\n{"jsonrpc":"2.0","id":1,"method":"m","params":{}}`,
      64,
    );
    assertEquals(replies.map((reply) => "error" in reply), [true, false]);
  }));
});

Deno.test("a reply that grows past the limit becomes an error under the same id", async () => {
  // The reply spells each number out.
  const params = `{"numbers":[${Array(200).fill("1e20")}]}`;
  const replies = await exchange(`{"jsonrpc":"2.0","id":9,"method":"m","params":${params}}`, 64);
  assertEquals(replies.map(({ id, error }) => [id, error["code"]]), [[9, -32603]]);
});
