import { describeError } from "../../lib/base/mod.ts";
import { runRequest } from "../../lib/entry/mod.ts";
import { type Request, resultOf, type RunEvent, succeeded } from "../../lib/run/mod.ts";
import { type Files, type Project, scratchProject } from "../support/project.ts";

/** A workflow file. With no `header`, the edges start on line 6. */
export function workflow(edges: string, actions: string, header = ""): string {
  const lines = (text: string) => text.split("\n").map((line) => line.trim()).filter(Boolean);
  return [
    `---\ntitle: Test${header && `\n${header}`}\n---`,
    "```mermaid\nstateDiagram-v2",
    ...lines(edges),
    "```\n## Actions",
    ...lines(actions).map((line) => `- ${line}`),
    "",
  ].join("\n");
}

/** A workflow that runs these actions in a row, in the states `s1`, `s2` and so on. */
export function sequence(actions: string[], header = ""): string {
  const names = ["[*]", ...actions.map((_, index) => `s${index + 1}`), "[*]"];
  return workflow(
    names.slice(1).map((name, index) => `${names[index]} --> ${name}`).join("\n"),
    actions.map((action, index) => `s${index + 1}: ${action}`).join("\n"),
    header,
  );
}

export function located(text: string) {
  return { name: "w", kind: "workflow", path: "/w.md", origin: "user", read: () => text } as const;
}

/** A gate whose prompt is `body`. */
export function gate(body: string): string {
  return `---\npass_sentinel: '^VERDICT: PASS'\nfail_sentinel: '^VERDICT: FAIL'\n---\n${body}`;
}

/**
 * An agent that logs each prompt to `prompts.log`, and then does what the prompt's last line says:
 * `say TEXT` (`|` is a line break), `die`, or `sh COMMAND`.
 */
const OBEDIENT = `input=$(cat); printf '%s\\n=====\\n' "$input" >> prompts.log
order=$(printf '%s\\n' "$input" | sed 's/^User: //' | grep -E '^(say |sh |die)' | tail -n 1)
case "$order" in
  die) echo "the agent broke" >&2; exit 1;;
  sh*) eval "\${order#sh }";;
  *) echo "\${order#say }" | tr '|' '\\n';;
esac`;

/** A trusted project with that agent, the prompt `ask` and the gate `judge`, which take `order`. */
export async function obedientProject(files: Files = {}): Promise<Project> {
  const project = await scratchProject({
    env: { PROMPT_RUN_TRUST: "1" },
    files: {
      "prompts/commands/ask.md": "{{order}}",
      "prompts/commands/judge.md": gate("{{order}}"),
      ...files,
    },
  });
  project.useCommandAgent(OBEDIENT);
  return project;
}

/** The prompts that the agent got, in order. */
export function promptsOf(project: Project): string[] {
  return project.exists("prompts.log")
    ? project.read("prompts.log").split("\n=====\n").slice(0, -1)
    : [];
}

/** Runs `text` as the project's workflow `w`, in this process. */
export async function run(
  project: Project,
  text: string,
  request: Partial<Request> = {},
  context = project.context(),
) {
  project.write({ "prompts/workflows/w.md": text });
  const events: RunEvent[] = [];
  const result = await resultOf(
    runRequest({ name: "w", ...request }, context),
    (event) => void events.push(event),
  );
  return {
    ...result,
    ok: succeeded(result),
    message: result.error ? describeError(result.error).replaceAll(`${project.dir}/`, "") : "",
    states: events.flatMap((event) =>
      event.type === "state" && event.status === "started" ? event.name : []
    ),
    streamed: events.map((event) => event.type === "text" ? event.text : "").join(""),
    events,
    notes: context.notes,
    warnings: context.warnings,
  };
}
