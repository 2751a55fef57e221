import { assertEquals, assertRejects, assertThrows } from "@std/assert";
import * as fc from "fast-check";
import { scratchProject } from "./project.ts";
import { checkProperty } from "./property.ts";
import { open } from "./terminal.ts";

Deno.test("a scratch project sees neither Node, Deno nor an agent", async () => {
  await using project = await scratchProject();
  const script = "for name in git node deno claude gemini; do command -v $name; done";
  assertEquals((await project.shell(script)).stdout, `${project.base}/links/git\n`);
});

Deno.test("a process or temporary file that stays behind is noticed", async () => {
  await using project = await scratchProject({ git: false });
  await project.assertNothingLeft();
  await project.shell("mktemp; sleep 300 >/dev/null 2>&1 &");
  assertThrows(() => project.assertNoTempFiles());
  assertEquals(project.processes().length, 1);
  await project[Symbol.asyncDispose]();
  assertEquals(project.processes(), []);
});

Deno.test("a terminal takes keys, and reports the screen and the exit code", async () => {
  await using project = await scratchProject({ git: false });
  const script = 'test -t 0 && printf "Name: " && read name && echo "Hi $name"; exit 3';
  await using terminal = await open(project, script);
  await terminal.waitFor("Name: ");
  terminal.type("Zoë;\n");
  assertEquals(await terminal.exitCode(), 3);
  assertEquals(terminal.screen(), "Name: Zoë;\nHi Zoë;");
  await assertRejects(() => terminal.waitFor("Bye"), Error, "ended without");
});

Deno.test("a false property fails", async () => {
  await assertRejects(() => checkProperty(fc.property(fc.nat(), (number) => number < 10)));
});
