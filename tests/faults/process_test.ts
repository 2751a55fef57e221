import { assertEquals, assertMatch } from "@std/assert";
import { scratchProject } from "../support/project.ts";
import { eventually } from "../support/wait.ts";

const T = ".prompt-run/commands/t.md";
/** Ignores a polite signal, and leaves an orphan in a session of its own. */
const STUBBORN = "trap '' TERM; (setsid sleep 600 &); touch ready; sleep 600";
const SIGNALS = [["SIGINT", 130], ["SIGTERM", 143], ["SIGHUP", 129]] as const;

const STAGES = {
  "the agent answers": { [T]: "x" },
  "an inline command runs": { [T]: `!\`${STUBBORN}\`` },
  "a provider runs": {
    [T]: "---\ncontext_providers: slow\n---\nx",
    ".prompt-run/providers/slow": `#!/bin/sh\n${STUBBORN}`,
  },
};

for (const [stage, homeFiles] of Object.entries(STAGES)) {
  Deno.test(`a signal while ${stage} ends the whole tree, and keeps --out`, async () => {
    await Promise.all(SIGNALS.map(async ([signal, code]) => {
      await using project = await scratchProject({ homeFiles, files: { "out.txt": "old" } });
      project.useCommandAgent(`echo Half; ${STUBBORN}`);
      const running = project.spawn(["t", "--out=out.txt", "--fail-open"]);
      await eventually(() => project.exists("ready"), () => running.stderr);
      running.kill(signal);
      assertEquals(await running.done, {
        code,
        stdout: "",
        stderr: `error: Interrupted by ${signal}\n`,
      });
      assertEquals(project.read("out.txt"), "old");
      await project.assertNothingLeft();
    }));
  });
}

Deno.test("a signal while stdin is read ends the run", async () => {
  await using project = await scratchProject({ homeFiles: { [T]: "x" } });
  const running = project.spawn(["t", "-"]);
  // More than a pipe holds, so this returns only once the reading has begun.
  await running.write("x".repeat(1_000_000));
  running.kill("SIGINT");
  assertEquals((await running.done).code, 130);
});

Deno.test("stdout that closes early ends the run quietly, and is no pass", async () => {
  await using project = await scratchProject({ homeFiles: { [T]: "x" } });
  for (
    const [script, format] of [["seq 200000", "text"], [
      "while echo more; do sleep 0.05; done",
      "stream-json",
    ]]
  ) {
    project.useCommandAgent(script!);
    const { stderr } = await project.shell(
      `(prompt-run t --output-format ${format}; echo "code $?" >&2) | head -n 1`,
    );
    assertEquals(stderr, "code 141\n");
    await project.assertNothingLeft();
  }
});

Deno.test("an agent that is killed mid-answer passes nothing", async () => {
  await using project = await scratchProject({
    homeFiles: { [T]: "---\npass_sentinel: YES\n---\nx" },
  });
  project.useCommandAgent("echo YES; sleep 600 & kill -9 $$");
  const { code, stdout, stderr } = await project.run(["t", "--out=o"]);
  assertEquals([code, stdout, project.read("o").split("\n")[0]], [
    1,
    "",
    "There is no answer: t did not finish.",
  ]);
  assertMatch(stderr, /SIGKILL/);
  await project.assertNothingLeft();
});

Deno.test("30 runs at once share the cache, the trust records and --out", async () => {
  await using project = await scratchProject({
    files: {
      "prompts/commands/g.md":
        "---\npass_sentinel: YES\ncache: true\naccess: none\n---\n!`echo YES` $1",
    },
  });
  project.useCommandAgent("cat");
  const outcomes = await Promise.all(
    Array.from(
      { length: 30 },
      (_, n) => project.run(["g", `${n % 3}`, "--trust", "--out=o/out.txt"]),
    ),
  );
  assertEquals(
    outcomes.map(({ code, stdout }) => [code, stdout]),
    outcomes.map((_, n) => [0, `YES ${n % 3}\n`]),
  );
  assertMatch(project.read("o/out.txt"), /^YES \d$/);
  assertEquals((await project.shell("find . ../home -name '*.tmp'")).stdout, "");
  assertEquals(JSON.parse((await project.run(["g", "1", "--json"])).stdout).cached, true);
});
