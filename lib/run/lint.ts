import { providerInputs } from "../../providers/mod.ts";
import { didYouMean, lineAt, nearest, type Problem, toProblem } from "../base/mod.ts";
import { isProvider, providerVariables } from "../gather/mod.ts";
import {
  ARGUMENT_KEYS,
  assemble,
  declaredArguments,
  isGate,
  loadPrompt,
  misplacedVerdicts,
  namesIn,
  OUR_KEYS,
  type Piece,
  placeholdersOf,
  type Prompt,
  variableKey,
} from "../prompt/mod.ts";
import type { PromptLocation, Workspace } from "../workspace/mod.ts";

/** What a prompt may refer to. */
export interface LintScope {
  workspace: Workspace;
  providers: readonly string[];
  agents: readonly string[];
  modes(): Promise<readonly string[]>;
}

type Report = (
  severity: Problem["severity"],
  line: number | undefined,
  message: string,
  path?: string,
) => void;

/** Other tools' keys that lie close to one of ours. */
const FOREIGN_KEYS = [
  "personas",
  "agents",
  "tags",
  "models",
  "modes",
  "names",
  "argument",
  "templates",
];

function lintKeys({ header, file }: Prompt, report: Report): void {
  for (const [key, line] of Object.entries(header.lines)) {
    if (OUR_KEYS.includes(key) || FOREIGN_KEYS.includes(key) || key.length < 4) continue;
    const meant = nearest(key, OUR_KEYS.filter((known) => known.length > 4 || known[0] === key[0]));
    if (meant) report("warning", line, `Unknown key "${key}" is ignored. Did you mean "${meant}"?`);
  }
  for (const { line, message } of misplacedVerdicts(header)) report("warning", line, message);
  for (const { keys, fields } of declaredArguments(header, file.path)) {
    for (const key of keys.filter((key) => !ARGUMENT_KEYS.includes(key))) {
      const meant = nearest(key, ARGUMENT_KEYS);
      if (meant) {
        report(
          "warning",
          fields.placeOf(key).line,
          `Unknown key "${key}" is ignored. Did you mean "${meant}"?`,
        );
      }
    }
  }
}

async function lintReferences(
  { header: { lines }, metadata }: Prompt,
  scope: LintScope,
  report: Report,
): Promise<void> {
  const { providers, agent, mode, rules, cache, access } = metadata;
  for (const name of providers.filter((name) => !isProvider(scope.workspace, name))) {
    const remedy = didYouMean(name, scope.providers) || "Add it to .prompt-run/providers/.";
    report("error", lines.context_providers, `Cannot find provider "${name}". ${remedy}`.trim());
  }
  if (agent !== undefined && !scope.agents.includes(agent)) {
    report("warning", lines.agent, `The agent "${agent}" is not in the config, so it is ignored`);
  }
  if (mode !== undefined && !(await scope.modes()).includes(mode)) {
    report(
      "warning",
      lines.mode,
      `Cannot find mode "${mode}". ${
        didYouMean(mode, await scope.modes())
      }It runs only where Claude has an agent of that name`,
    );
  }
  if (rules.fail && !rules.pass) {
    report(
      "warning",
      lines.fail_sentinel,
      'This gate has no "pass_sentinel", so an answer with no verdict passes',
    );
  }
  if (cache && (access !== "none" || (!isGate(rules) && !rules.sentinel))) {
    report(
      "warning",
      lines.cache,
      'Only a pass under "access: none" is cached, so "cache" does nothing here',
    );
  }
}

function lintVariables(
  { metadata, header }: Prompt,
  pieces: readonly Piece[],
  report: Report,
): void {
  const { args, providers, skipIfEmpty } = metadata;
  const provided = providers.flatMap((name) => providerVariables(name) ?? []);
  const known = [...args.map(({ name }) => variableKey(name)), ...provided, "previous_chat"];
  // A custom provider may give any name, and take any argument.
  const isOpen = providers.some((name) => providerVariables(name) === undefined);
  for (const name of skipIfEmpty.filter((name) => !isOpen && !known.includes(variableKey(name)))) {
    report(
      "error",
      header.lines.skip_if_empty,
      `Cannot find the variable "${name}". ${
        didYouMean(name, known)
      }Declare it, or list its provider`,
    );
  }
  for (const { template, body, bodyLine, file } of pieces) {
    for (const spot of template ? placeholdersOf(template) : []) {
      if (spot.type !== "variable" || known.includes(spot.key) || body[spot.offset - 1] === "$") {
        continue;
      }
      const meant = nearest(spot.key, known);
      const line = (): number => bodyLine + lineAt(body, spot.offset) - 1;
      if (meant) {
        report(
          "warning",
          line(),
          `${spot.raw} is no variable, and stays as written. Did you mean "${meant}"?`,
          file.path,
        );
      }
    }
  }
  const used = new Set([...pieces.flatMap(namesIn), ...providerInputs(providers), ...skipIfEmpty]);
  const takesAll = pieces.some(({ body }) =>
    /\$\{?ARGUMENTS|\{%-?\s*(render|include)\b/.test(body)
  );
  for (const { name, line } of isOpen || takesAll ? [] : args) {
    if (!used.has(variableKey(name))) {
      report(
        "warning",
        line,
        `The argument "${name}" is never used, so its value is appended at the end`,
      );
    }
  }
}

/** Where Claude Code, which reads these folders too, would make something else of the file. */
function lintForClaude({ header, file }: Prompt, pieces: readonly Piece[], report: Report): void {
  if (!/[\\/]\.claude[\\/]/.test(file.path)) return;
  if (Object.keys(header.lines).length > 0 && !header.isPlainFrontMatter) {
    report(
      "warning",
      1,
      "Claude reads only front matter on the first line, and would send this metadata as text",
    );
  }
  for (const key of Object.keys(header.unreadable)) {
    report(
      "warning",
      header.lines[key],
      `"${key}" is not valid YAML, so Claude may drop the whole header. Put its value in quotes`,
    );
  }
  const { template, body = "", bodyLine = 1 } = pieces.at(-1) ?? {};
  const position = template?.firstPosition === 1 &&
    placeholdersOf(template).find(({ raw }) => /^\$\d/.test(raw));
  if (position) {
    const message =
      "Claude counts from $0, so its $1 is the second word, where ours is the first. $ARGUMENTS[0] is the first for both";
    report("warning", bodyLine + lineAt(body, position.offset) - 1, message);
  }
}

/** All that is wrong or doubtful in a prompt. It runs nothing. */
export async function lintPrompt(location: PromptLocation, scope: LintScope): Promise<Problem[]> {
  const { workspace } = scope;
  const problems: Problem[] = [];
  const report: Report = (severity, line = 1, message, path = location.path) =>
    void problems.push({ path, line, severity, message });
  try {
    const prompt = await loadPrompt(location);
    lintKeys(prompt, report);
    await lintReferences(prompt, scope, report);
    const { pieces, emptyGlobs } = await assemble(prompt, workspace);
    for (const { glob, path, line } of emptyGlobs) {
      report("warning", line, `"${glob}" matches no file`, path);
    }
    if (pieces.every(({ body }) => body.trim() === "")) {
      report("warning", 1, "The prompt has no text");
    }
    lintVariables(prompt, pieces, report);
    lintForClaude(prompt, pieces, report);
    for (
      const { body, file, bodyLine } of pieces.filter(({ template }) => template === undefined)
    ) {
      (await import("../prompt/liquid.ts")).checkLiquid(body, {
        workspace,
        path: file.path,
        line: bodyLine,
      });
    }
  } catch (error) {
    problems.push(toProblem(error, location.path));
  }
  return problems;
}
