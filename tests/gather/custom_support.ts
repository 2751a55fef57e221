import { assert, assertEquals } from "@std/assert";
import { type Files, type Project, scratchProject, type StartOptions } from "../support/project.ts";

export const FOLDER = ".prompt-run/providers";

/** Providers by file name, as the files of a project or a home. */
export function providers(files: Files): Files {
  return Object.fromEntries(
    Object.entries(files).map(([name, text]) => [`${FOLDER}/${name}`, text]),
  );
}

/** A project with these providers, which get all the time that a loaded machine may need. */
export function projectWith(files: Files, more: Files = {}): Promise<Project> {
  const patient = Object.keys(files).map((name) => [name.replace(/\.\w+$/, ""), { timeout: "2m" }]);
  const config = JSON.stringify({ providers: Object.fromEntries(patient) });
  return scratchProject({
    files: { ...providers(files), ...more },
    homeFiles: { ".prompt-run/prompt_config.json": config },
  });
}

/** What `--provider` prints for a provider that must succeed. */
export async function valuesOf(project: Project, line: string, options: StartOptions = {}) {
  const { code, stdout, stderr } = await project.run(["--provider", ...line.split(" ")], options);
  assertEquals(code, 0, stderr);
  return JSON.parse(stdout);
}

/** The error of a provider that must fail. */
export async function errorOf(project: Project, line: string, options: StartOptions = {}) {
  const { code, stdout, stderr } = await project.run(["--provider", ...line.split(" ")], options);
  assertEquals([code, stdout], [1, ""], stderr);
  assert(!/^\s+at /m.test(stderr), stderr);
  return stderr;
}
