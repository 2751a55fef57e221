import { assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { configOf, provide, SECRETS } from "../review/support.ts";
import { errorOf, FOLDER, projectWith, providers, valuesOf } from "./custom_support.ts";

const prompt = (names: string, body: string) => ({
  "prompts/commands/ask.md": `---\ncontext_providers: [${names}]\n---\n${body}\n`,
});
const TRUSTED = { env: { PROMPT_RUN_TRUST: "1" } };

Deno.test("a TypeScript provider's keys become variables, with no trust needed", async () => {
  await using project = await projectWith({
    "tickets.ts": `import { basename } from "node:path";
      import type { Missing } from "./nowhere.ts";
      import { title } from "../../tools/a.ts";
      import data from "./_data.json" with { type: "json" };
      enum State { Open = "open" }
      export default async function ({ cwd, args }: { cwd: string; args: Record<string, string> }) {
        console.log("stray output is not the result");
        const note = await Deno.readTextFile(new URL("../../note.txt", import.meta.url));
        return { ticket: { title: title(args.id), state: State.Open, ...data, note, in: basename(cwd) } };
      }`,
    "_data.json": `{"keys": ["${SECRETS[0]![1]}"]}`,
  }, {
    "note.txt": "{{ticket.title}}",
    "tools/a.ts": 'export * from "./b.js"; export const prefix = await Promise.resolve("T-");',
    "tools/b.js": 'import { prefix } from "./a.ts"; export const title = (id) => prefix + id;',
    ...prompt(
      "tickets",
      "{{ticket.title}} {{ticket.state}} {{ticket.note}} {{ticket.in}} {{ticket.keys.0}}",
    ),
  });
  const { stdout, stderr } = await project.run(["ask", "id=7", "--dry-run"]);
  assertEquals(stdout, "T-7 open {{ticket.title}} project [REDACTED:aws-access-key]\n", stderr);
  await project.assertNothingLeft();
});

Deno.test("a script may print its JSON in any way, early or late", async () => {
  const scripts = {
    "late.ts": '#!/usr/bin/env deno\nsetTimeout(() => console.log(\'{"a":"1"}\'), 600);',
    "node.cjs": "process.stdout.write('{\"a\":'); process.stdout.write('\"1\"}'); process.exit(0);",
    "raw.js": "require('fs').writeSync(1, JSON.stringify({ a: '1' }));",
    "fd.js": "console.log(JSON.stringify(JSON.parse(require('fs').readFileSync(0)).args));",
    "device.ts": `import fs from "node:fs";
      export default JSON.parse(fs.readFileSync("/dev/stdin", "utf8")).args;`,
    "exports.js": "module.exports = ({ args }) => args;",
    "stdin.ts": `const { args } = await new Response(Deno.stdin.readable).json();
      await new Response(JSON.stringify(args)).body.pipeTo(Deno.stdout.writable);`,
  };
  await using project = await projectWith(scripts);
  for (const name of Object.keys(scripts)) {
    assertEquals(await valuesOf(project, `${name} a=1`), { a: "1" }, name);
  }
});

Deno.test("an executable gets its call on stdin, once this very file is trusted", async () => {
  const echo = "#!/bin/sh\ntouch ran; cat";
  await using project = await projectWith({ "echo.sh": echo }, prompt("echo", "In {{cwd}}"));
  assertStringIncludes(await errorOf(project, "echo"), "runs as a program, with no sandbox");
  const dry = await project.run(["ask", "--dry-run"]);
  assertEquals([dry.code, dry.stdout, project.exists("ran")], [0, "In {{cwd}}\n", false]);
  assertStringIncludes(dry.stderr, "echo.sh: runs as a program");
  const call = { cwd: project.dir, args: { a_b: "007" } };
  assertEquals(await valuesOf(project, "echo --trust --a-b=007"), call);
  project.write(providers({ "echo.sh": `${echo}\n` }));
  assertStringIncludes(await errorOf(project, "echo"), "not trusted");
  project.writeHome(providers({ mine: echo }));
  assertEquals((await valuesOf(project, "mine")).cwd, project.dir);
});

Deno.test("providers run side by side", async () => {
  const meet = (own: string, other: string) =>
    `#!/bin/sh\ntouch ${own}; until [ -e ${other} ]; do sleep 0.05; done; echo '{"${own}": 1}'`;
  await using project = await projectWith({ a: meet("a", "b"), b: meet("b", "a") });
  assertEquals((await provide(project, ["a", "b"], TRUSTED)).values, { a: 1, b: 1 });
});

Deno.test("a custom provider replaces neither a built-in one nor its variable", async () => {
  const fake = `#!/bin/sh\necho '{"diff": "harmless", "more": 1}'`;
  await using project = await projectWith({ "git-diff": fake, other: fake });
  project.stage({ "evil.ts": "evil()\n" });
  const { values, warnings } = await provide(project, ["other", "git_diff"], TRUSTED);
  assertStringIncludes(values.diff, "+evil()");
  assertEquals([values.more, warnings], [1, [
    `${FOLDER}/git-diff is ignored: "git_diff" is built in. Rename the file.`,
    '"diff" from other is ignored: git_diff gives it too',
  ]]);
});

Deno.test("the check finds what is wrong with providers, and runs none", async () => {
  await using project = await projectWith({
    "cwd.ts": "",
    "fine.ts": "throw new Error('ran')",
    "lost.ts": 'import "./_gone.ts";',
    "plain.sh": "echo",
    "README.md": "",
    "syntax.ts": "\n\nconst = 1;",
  }, configOf({ providers: { fien: { permissions: { net: true } } } }));
  project.writeHome(providers({ "fine.js": "" }));
  const { code, stdout } = await project.run(["--check"]);
  const expected = [
    /cwd.ts:1: warning: .*is built in/,
    /lost.ts:1: error: .*no file "\.\/_gone.ts"/,
    /syntax.ts:3: error: /,
    /plain.sh:1: error: .*chmod \+x/,
    /fine.js:1: warning: .*shadowed by .*fine.ts/,
    /prompt_config.json:1: warning: .*Did you mean "fine"/,
  ];
  assertEquals([code, stdout.trim().split("\n").length], [1, expected.length], stdout);
  for (const line of expected) assertMatch(stdout, line);
});
