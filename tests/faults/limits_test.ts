import { assert, assertEquals, assertMatch } from "@std/assert";
import { remove } from "../../lib/base/mod.ts";
import { rowsFromPs } from "../../lib/process/tree.ts";
import { scratchProject } from "../support/project.ts";
import { eventually } from "../support/wait.ts";
import { gate } from "../workflows/support.ts";

const HANGS = 'cat > "$TMPDIR/copy"; touch "$HOME/started"; sleep 600';

Deno.test("SIGQUIT ends a run like the others, and the next run clears what kill -9 left", async () => {
  await using project = await scratchProject();
  const stop = async (signal: Deno.Signal) => {
    project.addProgram("gemini", HANGS);
    remove(project.path("../home/started"));
    const running = project.spawn(["dev:pre_commit", "--diff=+secret"]);
    await eventually(() => project.exists("../home/started"), () => "the agent to start");
    running.kill(signal);
    return (await running.done).code;
  };
  assertEquals(await stop("SIGQUIT"), 131);
  await project.assertNothingLeft();
  await stop("SIGKILL");
  assert(project.processes().length > 0);
  project.useCommandAgent("cat");
  assertEquals((await project.run(["-p", "Hi"])).code, 0);
  await project.assertNothingLeft();
});

Deno.test("ps finds an orphan by its mark, as on macOS", async () => {
  await using project = await scratchProject();
  const mark = crypto.randomUUID();
  const { stdout } = await project.shell("sleep 600 >/dev/null 2>&1 & echo $!", {
    env: { PROMPT_RUN_PROCESS: mark },
  });
  assertEquals(rowsFromPs(mark).filter(({ marked }) => marked).map(({ pid }) => pid), [
    Number(stdout),
  ]);
});

Deno.test("an answer of ten million newlines is judged", async () => {
  await using project = await scratchProject({ files: { "prompts/commands/own.md": gate("x") } });
  project.useCommandAgent(
    "cat >/dev/null; echo Fine; yes '' | head -c 10000000; echo 'VERDICT: PASS'",
  );
  for (const args of [["own"], ["dev:pre_commit", "--diff=+x"]]) {
    const { code, stderr } = await project.run(args);
    assertEquals(code, 0, stderr);
  }
});

Deno.test("a relative GIT_DIR from a subfolder and a missing diff.orderFile do no harm", async () => {
  await using project = await scratchProject();
  project.commit({ "sub/a.txt": "one\n" });
  project.stage({ "b.txt": "staged\n" });
  project.git("config", "diff.orderFile", "nowhere");
  for (
    const env of [{}, { GIT_DIR: "../.git" }, { GIT_DIR: ".git", GIT_INDEX_FILE: ".git/index" }, {
      GIT_DIR: "../.git",
      GIT_WORK_TREE: "..",
    }]
  ) {
    const { stdout, stderr } = await project.run(["dev:pre_commit", "--dry-run"], {
      cwd: "sub",
      env,
    });
    assertMatch(stdout, /b\/b\.txt[^]*\+staged/, stderr);
  }
});
