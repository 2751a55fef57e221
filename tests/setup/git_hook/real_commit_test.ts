import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { startModelApi } from "../../support/model_api.ts";
import type { ModelRequest } from "../../support/model_api_types.ts";
import { scratchProject } from "../../support/project.ts";
import { useRealAgents } from "../../support/real_agents.ts";

const judge = ({ userText }: ModelRequest) =>
  /^ *\d+ \+.*BUG/m.test(userText) ? "a.txt:1: error: A bug\nVERDICT: FAIL" : "VERDICT: PASS";

for (const place of ["the main checkout", "a linked worktree"]) {
  Deno.test(`git commit, -a and PATH are judged by the real Claude CLI in ${place}`, async () => {
    await using api = startModelApi(judge);
    await using project = await scratchProject();
    await useRealAgents(project, api, ["claude"]);
    project.commit({ "a.txt": "a\n", "b.txt": "b\n" });
    const cwd = place === "a linked worktree" ? project.path("../linked") : project.dir;
    if (cwd !== project.dir) project.git("worktree", "add", "--quiet", cwd);
    const setup = await project.run(["--setup", "git-hook", "--agent=claude"], { cwd });
    assertEquals(setup.code, 0, setup.stderr);
    assertEquals((await project.shell("command -v node || command -v deno")).stdout, "");

    const lines = [
      "git add a.txt && git commit -m plain",
      "git commit -a -m all",
      // The staged defect in b.txt is no part of this commit.
      "echo BUG > b.txt && git add b.txt && git commit -m path a.txt",
    ];
    for (const [index, line] of lines.entries()) {
      const blocked = await project.shell(`echo BUG${index} > a.txt && ${line}`, { cwd });
      assertEquals(blocked.code, 1, line);
      assertStringIncludes(blocked.stderr, "a.txt:1: error: A bug");
      const accepted = await project.shell(`echo mended${index} > a.txt && ${line}`, { cwd });
      assertEquals(accepted.code, 0, accepted.stderr);
      assert(api.requests.at(-1)?.userText.includes(`+mended${index}`));
    }
    assertEquals(project.git("-C", cwd, "log", "--format=%s"), "path\nall\nplain\nChange");
    assertEquals(api.requests.length, 6);
    await project.assertNoProcesses();
  });
}
