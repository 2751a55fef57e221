// deno task demo [--agent=claude|gemini|codex]
import { NATIVE } from "../lib/agents/mod.ts";
import { startModelApi } from "../tests/support/model_api.ts";
import { type Project, scratchProject } from "../tests/support/project.ts";
import { useRealAgents } from "../tests/support/real_agents.ts";
import type { Outcome } from "../tests/support/running.ts";
import { MENDED, reviewOfSql, UNSAFE } from "./demo_change.ts";
import { main, say, scriptArguments } from "./support.ts";

/** Shows a command and all that it prints. */
async function show(project: Project, line: string): Promise<Outcome> {
  say(`\n$ ${line}`);
  const outcome = await project.shell(`${line} 2>&1`);
  say(outcome.stdout.trimEnd());
  return outcome;
}

/** Gives the scratch project the user's own CLI and sign-in, but no git settings of theirs. */
function useOwnSignIn(project: Project): void {
  const own = Object.entries(Deno.env.toObject()).filter(([name]) => !name.startsWith("GIT_"));
  const path = `${project.env.PATH}:${Deno.env.get("PATH")}`;
  Object.assign(project.env, Object.fromEntries(own), { PATH: path });
  project.git("config", "core.hooksPath", ".git/hooks");
  project.git("config", "commit.gpgSign", "false");
}

await main(async () => {
  const { agent } = scriptArguments({ string: ["agent"] });
  if (agent !== undefined && !NATIVE.has(agent)) {
    throw new Error(`Cannot use "${agent}" for --agent: write claude, gemini or codex`);
  }
  await using api = startModelApi(({ userText }) => reviewOfSql(userText));
  await using project = await scratchProject();
  if (agent === undefined) {
    say("The model here is a stand-in on loopback that answers from the diff; the rest is real.");
    say("The first run installs the pinned agents' CLIs in your cache folder.");
    await useRealAgents(project, api, ["claude"]);
  } else {
    say(`This asks a real model twice, through your own signed-in ${agent} CLI.`);
    useOwnSignIn(project);
  }

  const setup = await show(project, `prompt-run --setup git-hook --agent ${agent ?? "claude"}`);
  if (setup.code !== 0) throw new Error("The hook was not installed");

  project.stage({ "users.js": UNSAFE });
  await show(project, "cat users.js");
  const first = await show(project, "git commit -m 'Find users by name'");
  if (first.code === 0) throw new Error("The model let the defect through");
  if (!/VERDICT\W+FAIL/.test(first.stdout)) throw new Error("The review did not take place");

  say("\nThe commit was blocked. Now the query is mended.");
  project.stage({ "users.js": MENDED });
  await show(project, "cat users.js");
  const second = await show(project, "git commit -m 'Find users by name'");
  if (second.code !== 0) throw new Error("The mended change was not accepted");
  say("\nThe commit was accepted.");
});
