import { assertEquals } from "@std/assert";
import * as fc from "fast-check";
import { quoteWords } from "../../../lib/process/shell_quotes.ts";
import { withoutBlock } from "../../../lib/setup/git_hook/script.ts";
import { withBlock } from "../../../lib/setup/mod.ts";
import { checkProperty } from "../../support/property.ts";

const piece = fc.constantFrom(..."'\"\\$`!*~#=;& \n\r\tax", "$&", "é", "\n# prompt-run:end\n");
const text = fc.string({ unit: piece });
const words = fc.array(text, { minLength: 1, maxLength: 8 });

Deno.test("sh reads quoted words back as they were", async () => {
  await checkProperty(fc.property(words, (given) => {
    const script = `printf '%s\\0' ${quoteWords(given)}`;
    const { stdout } = new Deno.Command("/bin/sh", { args: ["-c", script], clearEnv: true })
      .outputSync();
    assertEquals(new TextDecoder().decode(stdout).split("\0").slice(0, -1), given);
  }));
});

Deno.test("any setup, however often repeated, is undone to the byte", async () => {
  await checkProperty(fc.property(text, words, words, (body, first, second) => {
    const call = (args: string[]) => ({ self: args, args, programs: args, folders: args });
    const own = `#!/bin/sh\n${body}`;
    const twice = withBlock(withBlock(own, call(first)), call(second));
    assertEquals(twice, withBlock(own, call(second)));
    assertEquals(withoutBlock(twice), own);
  }));
});
