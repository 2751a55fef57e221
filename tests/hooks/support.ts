import { assertEquals } from "@std/assert";
import { type Files, type Project, scratchProject, type StartOptions } from "../support/project.ts";

/** Blocks an added line that holds BUG, and keeps each prompt. */
export const REVIEWER = `prompt=$(cat); printf '%s\\n' "$prompt" >> "$HOME/prompts"
printf '%s\\n' "$prompt" | awk '/^\\+\\+\\+ /{path=substr($2,3)} /^ *[0-9]+ \\+.*BUG/{print path ":" $1 ": error: A bug"; bad=1}
  END{print bad ? "VERDICT: FAIL" : "VERDICT: PASS"}'`;

/** A project with these hooks committed and installed. */
export async function withHooks(hooks: object, files: Files = {}) {
  const project = await scratchProject();
  project.useCommandAgent(REVIEWER);
  project.commit({ "prompts/prompt_config.json": JSON.stringify({ hooks }), ...files });
  const { code, stderr } = await project.run(["--setup", "git-hook"]);
  assertEquals(code, 0, stderr);
  return project;
}

/** Runs a line of shell, and gives all that the agent was sent meanwhile. */
export async function watching(project: Project, line: string, options: StartOptions = {}) {
  project.writeHome({ prompts: "" });
  return { ...await project.shell(line, options), sent: project.read("../home/prompts") };
}
