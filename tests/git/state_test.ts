import { assertEquals, assertMatch, assertRejects } from "@std/assert";
import { PromptRunError } from "../../lib/base/mod.ts";
import { gitStateOf } from "../../lib/git/mod.ts";
import { scratchProject } from "../support/project.ts";

Deno.test("the state of git: before the first commit, on a branch, and detached", async () => {
  await using project = await scratchProject();
  const state = async () => (await gitStateOf(project.context()))!;
  assertEquals(await state(), { branch: "main", mainBranch: "", status: "", recentCommits: "" });

  project.git("config", "color.ui", "always");
  for (let n = 1; n <= 6; n++) project.commit({ "a.txt": `${n}`, HEAD: "a file" }, `Step ${n}`);
  project.git("switch", "--quiet", "--create", "topic");
  project.write({ "a.txt": "changed", "né.txt": "new" });
  const { recentCommits, ...rest } = await state();
  assertEquals(rest, { branch: "topic", mainBranch: "main", status: " M a.txt\n?? né.txt" });
  assertMatch(recentCommits, /^\w+ Step 6\n(\w+ Step \d\n){3}\w+ Step 2$/);

  project.git("update-ref", "refs/remotes/origin/release/2", "refs/heads/main");
  project.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/release/2");
  project.git("switch", "--quiet", "--detach");
  for (let n = 0; n < 48; n++) project.write({ [`new-${n}`]: "" });
  const { branch, mainBranch, status } = await state();
  assertEquals([branch, mainBranch], ["", "release/2"]);
  assertEquals(status.split("\n").slice(40), ["and 10 more paths"]);
});

Deno.test("no repository or no git gives no state, but a failure of git is an error", async () => {
  await using plain = await scratchProject({ git: false });
  assertEquals(await gitStateOf(plain.context()), undefined);

  await using project = await scratchProject();
  const withoutGit = project.context({ env: { PATH: project.bin } });
  assertEquals(await gitStateOf(withoutGit), undefined);
  assertEquals(withoutGit.notes.length, 1);
  project.write({ ".git/index": "damaged" });
  await assertRejects(() => gitStateOf(project.context()), PromptRunError, "git status failed");
});
