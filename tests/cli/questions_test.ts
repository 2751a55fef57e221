import { assert, assertEquals, assertRejects, assertStringIncludes } from "@std/assert";
import { delay } from "@std/async/delay";
import { InterruptedError } from "../../lib/base/mod.ts";
import { terminalQuestions } from "../../lib/cli/terminal/questions.ts";
import { Terminal } from "../../lib/cli/terminal/terminal.ts";
import { openWorkspace } from "../../lib/workspace/mod.ts";
import { FakeDevice } from "./fake_device.ts";

const never = new AbortController().signal;
const call = (title: string, input: unknown = {}, kind: "edit" | "execute" = "execute") => ({
  id: "1",
  tool: "Tool",
  kind,
  title,
  input,
});

/** A plain screen sends no escape sequence of its own, so any in the output came from the text. */
function setUp() {
  const device = new FakeDevice();
  const terminal = new Terminal(device, { plain: true });
  const ask = terminalQuestions(openWorkspace({ cwd: "/", env: {} }), terminal);
  return { device, terminal, ask };
}

Deno.test("an argument shows its description, default and choices, and insists on a choice", async () => {
  const { device, ask } = setUp();
  device.type("huge\r");
  device.type("LARGE\r");
  const question = { name: "size", description: "How big", default: "small" };
  const reply = await ask.askArgument({ ...question, choices: ["small", "large"] }, never);
  assertEquals(reply, "large");
  assertEquals(
    device.output,
    "How big\nOne of: small, large\nsize [small]: huge\nOne of: small, large\nsize [small]: LARGE\n",
  );
  assertEquals(device.raw, false);
});

Deno.test("Tab completes a choice, and an empty reply is blank", async () => {
  const { device, ask } = setUp();
  device.type("l\t\r\r");
  const question = { name: "size", choices: ["small", "large"] };
  assertEquals(await ask.askArgument(question, never), "large");
  assertEquals(await ask.askArgument(question, never), "");
});

Deno.test("two questions at once are asked one after the other", async () => {
  const { device, ask } = setUp();
  const answers = Promise.all([
    ask.askPermission(call("Run one"), never),
    ask.askPermission(call("Run two"), never),
  ]);
  await device.shows("Run one\nAllow it?");
  assert(!device.output.includes("Run two"));
  device.type("maybe\ry\r");
  await device.shows("Run two\nAllow it?");
  device.type("\r");
  assertEquals(await answers, [true, false]);
  assertStringIncludes(device.output, "Answer y or n.");
});

Deno.test("a question that is withdrawn while it waits its turn is never shown", async () => {
  const { device, ask } = setUp();
  const withdrawn = new AbortController();
  const first = ask.askArgument({ name: "first" }, never);
  const second = ask.askArgument({ name: "second" }, withdrawn.signal);
  const third = ask.askArgument({ name: "third" }, never);
  withdrawn.abort(new InterruptedError());
  await assertRejects(() => second, InterruptedError);
  device.type("1\r3\r");
  assertEquals([await first, await third, device.output], ["1", "3", "first: 1\nthird: 3\n"]);
});

Deno.test("a yes typed ahead grants nothing, and stays the next message", async () => {
  const { device, terminal, ask } = setUp();
  const granted = terminal.turn(never, (signal) => {
    device.type("yes\r");
    return ask.askPermission(call("Run rm"), signal);
  });
  await device.shows("Allow it?");
  device.type("n\r");
  assertEquals(await granted, false);
  assertEquals(await terminal.readLine({ prompt: "> " }, never), "yes");
});

Deno.test("no question passes on an escape sequence, or a mark that reorders text", async () => {
  const { device, ask } = setUp();
  const evil = "a\x1b[2K\rb\x9bc\u202ed";
  const asked = Promise.all([
    ask.askArgument({ name: evil, description: evil, default: evil, choices: [evil] }, never),
    ask.askTrust([{ path: `/${evil}`, summary: evil, content: "" }], never),
    ask.askPermission(call(evil, { [evil]: `${evil}!` }), never),
    ask.waitForUser(evil, never),
  ]);
  for (const prompt of ["]: ", "Trust it", "Allow it", "Press Enter"]) {
    await device.shows(prompt);
    device.type("\r");
  }
  assertEquals(await asked, ["", false, false, undefined]);
  assertEquals(device.output.match(/[^\n -~]/g), null);
  assertEquals(device.output.split("a\\x1b[2K\\x0db\\x9bc\\u{202e}d").length - 1, 10);
});

Deno.test("a permission shows all of a command, and the start of a file", async () => {
  const { device, ask } = setUp();
  const command = `${"true\n".repeat(50)}rm data`;
  const asked = Promise.all([
    ask.askPermission(call("Run true…", { command }), never),
    ask.askPermission(
      call("Write a.txt", { path: "a.txt", text: "x\n".repeat(20) }, "edit"),
      never,
    ),
  ]);
  await device.shows("    rm data\nAllow it?");
  device.type("\x04");
  await device.shows(`Write a.txt\n  text: ${"x\n    ".repeat(12)}(and 16 more characters)\nAllow`);
  device.type("Y\r");
  assertEquals(await asked, [false, true]);
});

Deno.test("Ctrl-C at a question interrupts the job, but in a chat only the turn", async () => {
  const { device, terminal, ask } = setUp();
  const inChat = terminal.turn(never, async (signal) => {
    await ask.askArgument({ name: "one" }, signal).catch(() => {});
    await delay(60_000, { signal: signal });
  });
  await device.shows("one: ");
  device.type("\x03");
  await assertRejects(() => inChat, InterruptedError);
  assertEquals(device.signals, []);

  device.type("half\x03");
  await assertRejects(() => ask.askArgument({ name: "two" }, never), InterruptedError);
  assertEquals([device.signals, device.raw], [["SIGINT"], false]);
});

Deno.test("Ctrl-Z restores the terminal before it stops the job", async () => {
  const { device, ask } = setUp();
  const reply = ask.askArgument({ name: "name" }, never);
  device.type("a\x1a");
  await device.shows("name: a");
  assertEquals([device.signals, device.raw], [["SIGTSTP restored"], true]);
  device.type("b\r");
  assertEquals(await reply, "ab");
});

Deno.test("a terminal that hangs up ends the question", async () => {
  const { device, ask } = setUp();
  device.type(undefined);
  await assertRejects(() => ask.askPermission(call("Run"), never), InterruptedError, "SIGHUP");
});

Deno.test("a question ends with its turn, and leaves the next line to the chat", async () => {
  const { device, terminal, ask } = setUp();
  let outcome: unknown;
  await terminal.turn(never, async () => {
    ask.askPermission(call("Run"), never).catch((error) => outcome = error);
    await device.shows("Allow it?");
  });
  device.type("y\r");
  assertEquals(await terminal.readLine({ prompt: "> " }, never), "y");
  assert(outcome instanceof InterruptedError);
});
