import { assertMatch } from "@std/assert";
import { configOf, failureOf, provide } from "../review/support.ts";
import { eventually } from "../support/wait.ts";
import { errorOf, projectWith } from "./custom_support.ts";

const TRUSTED = { env: { PROMPT_RUN_TRUST: "1" } };
const LINGER = "#!/bin/sh\n(sleep 600 &); ";

const EXECUTABLES: [string, RegExp][] = [
  ["echo 'no token' >&2; echo {}; exit 3", /exited with status 3\. Its stderr:\n {2}no token/],
  ["kill -9 $$", /was ended by SIGKILL/],
  ["yes", /printed more than 16 MiB/],
  ["echo why >&2; echo '{oops'", /not JSON: \{oops\. Its stderr:\n {2}why/],
  ["echo '[1]'", /no object: \[1\]/],
  ["true", /gave nothing/],
  [`echo '{"a":${"[".repeat(9000)}${"]".repeat(9000)}}'`, /nested more than 64 deep/],
];

for (const [script, expected] of EXECUTABLES) {
  Deno.test(`an executable's fault is told, and leaves nothing: ${expected.source}`, async () => {
    await using project = await projectWith({ p: LINGER + script });
    assertMatch(await failureOf(provide(project, ["p"], TRUSTED)), expected);
    await project.assertNothingLeft();
  });
}

Deno.test("an executable whose interpreter is missing says so", async () => {
  await using project = await projectWith({ p: "#!/bin/sh\r\necho {}\r\n" });
  assertMatch(await failureOf(provide(project, ["p"], TRUSTED)), /cannot start.*carriage return/s);
});

const SCRIPTS: [string, RegExp][] = [
  [
    "console.error('why');\nthrow new Error('boom')",
    /p\.ts:2: .*failed: boom\. Its stderr:\n {2}why/,
  ],
  ["setTimeout(() => { console.log('{}'); Deno.exit(3) })", /exited with status 3/],
  ["Promise.reject(new Error('stray')); export default () => new Promise(() => {})", /stray/],
  ["console.log('{}'); process.exitCode = 4", /exited with status 4/],
  ["console.log('{oops')", /not JSON: \{oops/],
  ["console.error('why'); await 0; (async () => {})()", /gave nothing\. Its stderr:\n {2}why/],
  ["if (await Promise.resolve(false)) console.log('{}')", /gave nothing/],
  ["export function notTheDefault() {}", /gave nothing/],
  ["console.log(JSON.stringify({ a: process.env.HOME }))", /denied env access to "HOME"/],
  ["export default () => 'text'", /no object: "text"/],
  ["while (true) console.log('x'.repeat(9999))", /printed more than 16 MiB/],
  ["const all = []; while (true) all.push(new Array(1e6).fill(1.5))", /ran out of memory/],
  ["const all = []; while (true) all.push(new Uint8Array(1e7).fill(1))", /ran out of memory/],
];

for (const [script, expected] of SCRIPTS) {
  Deno.test(`a sandboxed provider's fault is told, and leaves nothing: ${script}`, async () => {
    await using project = await projectWith({ "p.ts": script });
    assertMatch(await errorOf(project, "p"), expected);
    await project.assertNothingLeft();
  });
}

Deno.test("a provider that hangs, or hangs the compiler, is ended", async () => {
  const hanging = {
    "loop.ts": "while (true);",
    "maze.ts": `x = ${"<T>(".repeat(60)}1${")".repeat(60)}`,
    "stubborn.sh": `${LINGER}trap '' TERM; sleep 600`,
  };
  const limit = { timeout: 1 };
  const config = configOf({ providers: { loop: limit, maze: limit, stubborn: limit } });
  await using project = await projectWith(hanging, config);
  await Promise.all(
    Object.keys(hanging).map(async (name) => {
      assertMatch(await errorOf(project, name, TRUSTED), /timed out after 1 s.*"timeout": "1m"/s);
    }),
  );
  await project.assertNothingLeft();
});

Deno.test("one provider's failure ends the others", async () => {
  await using project = await projectWith({
    slow: `${LINGER}touch started; sleep 600`,
    bad: "#!/bin/sh\nuntil [ -e started ]; do sleep 0.05; done; exit 1",
  });
  assertMatch(await failureOf(provide(project, ["slow", "bad"], TRUSTED)), /"bad" exited/);
  await project.assertNothingLeft();
});

for (const signal of ["SIGTERM", "SIGKILL"] as const) {
  Deno.test(`${signal} to prompt-run leaves no sandbox running`, async () => {
    const config = configOf({ providers: { p: { permissions: { write: ["started"] } } } });
    const loop = 'Deno.writeTextFileSync("started", ""); while (true);';
    await using project = await projectWith({ "p.ts": loop }, config);
    const running = project.spawn(["--provider", "p"], TRUSTED);
    await eventually(() => project.exists("started"), () => running.stderr);
    running.kill(signal);
    await running.done;
    await project.assertNothingLeft();
  });
}
