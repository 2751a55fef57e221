// Other tools that fill one variable into one prompt, each by its quickest route to the text.
import { dirname, join } from "@std/path";
import { cachedTool, fromCondaForge, locate, quietly, say } from "../../scripts/support.ts";
import type { Project } from "../support/project.ts";
import { type Bench, commandSubject, type Subject } from "./measure.ts";

const VERSIONS = { dotprompt: "1.1.2", llm: "0.28", aichat: "0.30.0" };

/** What every tool must print. */
export const RENDERED = /Explain closures in one paragraph/;

const DOTPROMPT_SCRIPT = `import { readFileSync } from "node:fs";
import { Dotprompt } from "dotprompt";
const [file, topic] = process.argv.slice(2);
const { messages } = await new Dotprompt().render(readFileSync(file, "utf8"), { input: { topic } });
console.log(messages[0].content[0].text);
`;

const LLM_SCRIPT = `import sys, yaml
from llm import Template
template = Template(name="explain", **yaml.safe_load(open(sys.argv[1])))
print(template.evaluate("", {"topic": sys.argv[2]})[0])
`;

export async function dotpromptSubject(project: Project): Promise<Subject> {
  const folder = await cachedTool(`dotprompt-${VERSIONS.dotprompt}`, async (target) => {
    await Deno.mkdir(target);
    const manifest = { dependencies: { dotprompt: VERSIONS.dotprompt } };
    await Deno.writeTextFile(join(target, "package.json"), JSON.stringify(manifest));
    await quietly([Deno.execPath(), "install"], { cwd: target });
  });
  await Deno.symlink(join(folder, "node_modules"), project.path("node_modules"));
  project.write({
    "package.json": "{}",
    "render.mjs": DOTPROMPT_SCRIPT,
    "explain.prompt": "---\ninput:\n  schema:\n    topic: string\n---\n" +
      "Explain {{topic}} in one paragraph.\n",
  });
  const node = locate("node");
  const runtime = node ? [node] : [Deno.execPath(), "run", "-A"];
  const label = `dotprompt ${VERSIONS.dotprompt} on ${node ? "Node" : "Deno"}`;
  const command = [...runtime, "render.mjs", "explain.prompt", "closures"];
  return commandSubject(project, label, command, { expect: RENDERED });
}

/** `llm` and `aichat`, or neither where there is no micromamba to install them. */
export async function condaSubjects({ project, api }: Bench): Promise<Subject[]> {
  const llm = await fromCondaForge("llm", VERSIONS.llm);
  const aichat = await fromCondaForge("aichat", VERSIONS.aichat);
  if (llm === undefined || aichat === undefined) {
    say("Without micromamba, llm and aichat are left out.");
    return [];
  }
  project.write({
    "render.py": LLM_SCRIPT,
    "explain.yaml": "prompt: Explain $topic in one paragraph.\n",
    "aichat/roles/explain.md": "---\ntemperature: 0\n---\nExplain __INPUT__ in one paragraph.\n",
    "aichat/config.yaml": JSON.stringify({
      model: "local:none",
      clients: [
        { type: "openai-compatible", name: "local", api_base: api.url, models: [{ name: "none" }] },
      ],
    }),
  });
  return [
    commandSubject(
      project,
      `llm ${VERSIONS.llm}, as a library`,
      [join(dirname(llm), "python"), "render.py", "explain.yaml", "closures"],
      { expect: RENDERED },
    ),
    commandSubject(
      project,
      `aichat ${VERSIONS.aichat}`,
      [aichat, "--dry-run", "--no-stream", "--role", "explain", "closures"],
      { expect: RENDERED, env: { AICHAT_CONFIG_DIR: project.path("aichat") } },
    ),
  ];
}
