import { assert, assertEquals, assertRejects, assertStringIncludes } from "@std/assert";
import { dirname, join } from "@std/path";
import { PromptRunError } from "../../lib/base/mod.ts";
import { HISTORY_BOUNDS } from "../../lib/session/history.ts";
import { ChatFile, clearHistory, HOUR_MS, lastChat } from "../../lib/session/mod.ts";
import type { Turn } from "../../lib/workspace/mod.ts";
import { backdate, said, storedFiles } from "../chat/support.ts";
import { scratchProject } from "../support/project.ts";

Deno.test("a stored chat is private, versioned, outside the project, and only for it", async () => {
  await using project = await scratchProject({ files: { "sub/a": "", "../other/.git": "" } });
  await new ChatFile(project.context().workspace).write(said("hi", "hello"));
  const [path = "", ...more] = storedFiles(project);
  assertEquals([more, JSON.parse(project.read(path)).version], [[], 1]);
  assertEquals(Deno.statSync(path).mode! & 0o777, 0o600);
  assertEquals(Deno.statSync(dirname(path)).mode! & 0o777, 0o700);
  assertEquals((await lastChat(project.context({ cwd: "sub" })))?.turns, said("hi", "hello"));
  assertEquals(await lastChat(project.context({ cwd: "../other" })), undefined);
});

Deno.test("damaged and newer chats are skipped with a warning, and never written over", async () => {
  await using project = await scratchProject();
  const context = project.context();
  await new ChatFile(context.workspace).write(said("sound"));
  const [sound = ""] = storedFiles(project);
  backdate(sound, HOUR_MS);
  const others = {
    [join(dirname(sound), "cut.json")]: '{"version":1,"turns":[{"ro',
    [join(dirname(sound), "shape.json")]: '{"version":1,"turns":[{"role":"user"}]}',
    [join(dirname(sound), "newer.json")]: '{"version":2,"turns":[]}',
  };
  project.write(others);
  assertEquals((await lastChat(context))?.turns, said("sound"));
  assertEquals(context.warnings.length, 3);
  assertStringIncludes(context.warnings.join(), "from a newer release: ~/.local/state/");

  await new ChatFile(context.workspace).write(said("next"));
  for (const [path, text] of Object.entries(others)) assertEquals(project.read(path), text);
});

Deno.test("a chat keeps its newest turns within the bounds", async () => {
  await using project = await scratchProject();
  const context = project.context();
  const file = new ChatFile(context.workspace);
  const many = said(...Array.from({ length: 600 }, (_, index) => `turn ${index}`));
  await file.write(many);
  assertEquals((await lastChat(context))?.turns, many.slice(100));

  await file.write(said("old", "\x01".repeat(3 * HISTORY_BOUNDS.characters), "new"));
  const turns = (await lastChat(context))?.turns ?? [];
  assertEquals(turns.map(({ text }) => text.length), [HISTORY_BOUNDS.characters - 2, 3]);
});

Deno.test("old chats and the drafts of killed writers are deleted, but not a newer release's", async () => {
  await using project = await scratchProject();
  const { workspace } = project.context();
  await new ChatFile(workspace).write(said("first"));
  const folder = dirname(storedFiles(project)[0]!);
  const plant = (name: string, hours: number, version = 1) => {
    project.write({ [join(folder, name)]: JSON.stringify({ version, turns: [] }) });
    backdate(join(folder, name), hours * HOUR_MS);
  };
  for (let hours = 1; hours <= 52; hours++) plant(`${hours}h.json`, hours);
  plant("newer.json", 1000, 2);
  plant(".killed.tmp", 2);
  plant(".writing.tmp", 0);
  plant("../abandoned-project/old.json", 31 * 24);
  await new ChatFile(workspace).write(said("second"));
  const planted = storedFiles(project).map((path) => path.slice(folder.length + 1))
    .filter((name) => name.length < 20);
  const recent = Array.from({ length: 48 }, (_, at) => `${at + 1}h.json`).sort();
  assertEquals(planted, [".writing.tmp", ...recent, "newer.json"]);
  assert(!project.exists(join(folder, "../abandoned-project/old.json")));

  backdate(join(folder, "../abandoned-project"), 2 * HOUR_MS);
  await new ChatFile(workspace).write(said("third"));
  assert(!project.exists(join(folder, "../abandoned-project")));
});

Deno.test("writers that run at once and are killed mid-write leave only whole chats", async () => {
  await using project = await scratchProject();
  const module = (name: string) => JSON.stringify(import.meta.resolve(`../../lib/${name}`));
  const script = `
    import { ChatFile } from ${module("session/history.ts")};
    import { openWorkspace } from ${module("workspace/mod.ts")};
    const file = new ChatFile(openWorkspace(${JSON.stringify(project.place())}));
    while (true) {
      await file.write([{ role: "user", text: Deno.args[0].repeat(1e6) }]);
      console.log("written");
    }`;
  await Promise.all(["a", "b", "c"].map(async (letter) => {
    const args = ["eval", "--quiet", script, letter];
    const writer = new Deno.Command(Deno.execPath(), { args, stdout: "piped" }).spawn();
    const progress = writer.stdout.getReader();
    for (let writes = 0; writes < 3; writes++) await progress.read();
    writer.kill("SIGKILL");
    await Promise.all([writer.status, progress.cancel()]);
  }));
  const texts = storedFiles(project).filter((path) => path.endsWith(".json"))
    .map((path) => JSON.parse(project.read(path)).turns.map(({ text }: Turn) => text).join());
  assert(texts.sort().join() === ["a", "b", "c"].map((letter) => letter.repeat(1e6)).join());
});

Deno.test("without a home there is nothing to read or clear, and writing says why", async () => {
  await using project = await scratchProject();
  const context = project.context({ env: { HOME: undefined } });
  assertEquals([await lastChat(context), await clearHistory(context.workspace)], [undefined, 0]);
  const file = new ChatFile(context.workspace);
  await assertRejects(() => file.write(said("hi")), PromptRunError, "no home folder");
});
