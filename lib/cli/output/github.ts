import { isAbsolute, join, relative, resolve, SEPARATOR } from "@std/path";
import { count, describeError, isFile, messageOf } from "../../base/mod.ts";
import { type Finding, findingsIn } from "../../review/mod.ts";
import { type RunResult, succeeded } from "../../run/mod.ts";
import type { Workspace } from "../../workspace/mod.ts";
import type { Invocation } from "../options.ts";
import { withoutWorkflowCommands } from "./messages.ts";
import { print, withoutEscapes } from "./streams.ts";

const ERRORS = /^(error|critical|blocker|blocking|fatal|high|major|bug|security)$/;
const NOTICES = /^(note|notice|info|nit|low|minor|suggestion|style|hint)$/;
/** GitHub drops a summary past 1 MiB, and a character takes up to three bytes. */
const SUMMARY_CHARS = 300_000;

function escapeData(text: string): string {
  return withoutWorkflowCommands(withoutEscapes(text)).replace(/[%\r\n]/g, encodeURIComponent);
}

function command(name: string, properties: Record<string, string | number>, text: string): string {
  const list = Object.entries(properties)
    .map(([key, value]) => `${key}=${escapeData(`${value}`).replace(/[:,]/g, encodeURIComponent)}`);
  return `::${name} ${list.join(",")}::${escapeData(text)}\n`;
}

/** GitHub wants a path from the repository's root. A model may write one from elsewhere. */
function pathFromRoot(path: string, { root, cwd }: Workspace): string {
  const fromDiff = join(root, path.replace(/^[ab]\//, ""));
  const meant = [resolve(root, path), resolve(cwd, path), fromDiff].find(isFile) ?? path;
  return isAbsolute(meant) ? relative(root, meant).replaceAll(SEPARATOR, "/") : meant;
}

function annotation(finding: Finding, title: string, workspace: Workspace): string {
  const { path, line, severity, message } = finding;
  const level = ERRORS.test(severity) ? "error" : NOTICES.test(severity) ? "notice" : "warning";
  return command(level, { file: pathFromRoot(path, workspace), line, title }, message);
}

function outcomeOf({ verdict, error, skipped }: RunResult): string {
  if (verdict === "fail") return "failed";
  if (error !== undefined) return "did not finish";
  if (skipped === "outage") return "was skipped, since the model could not be reached";
  if (skipped === "empty") return "had nothing to do";
  return verdict === "pass" ? "passed" : "finished";
}

/** In a fence that it cannot close, a model's text makes no link, image or heading. */
function fenced(text: string): string {
  const shown = withoutEscapes(text).trim();
  if (shown === "") return "";
  const cut = shown.length > SUMMARY_CHARS ? "\nThe rest is in the job's log.\n" : "";
  return `\n\`\`\`text\n${
    shown.slice(0, SUMMARY_CHARS).replace(/^( {0,3})(?=```)/gm, "    ")
  }\n\`\`\`\n${cut}`;
}

/** Prints the answer and an annotation for each finding, and adds to the step's summary. */
export function reportToGitHub(result: RunResult, { words, context }: Invocation): void {
  const { workspace, interaction } = context;
  const title = words[0] ?? "prompt-run";
  const findings = findingsIn(withoutEscapes(result.text));
  const answer = withoutWorkflowCommands(withoutEscapes(result.text)).trimEnd();
  const outcome = outcomeOf(result);
  const problem = result.error && describeError(result.error);
  const lines = findings.map((finding) => annotation(finding, title, workspace));
  if (!succeeded(result)) lines.push(command("error", { title }, problem ?? `${title} ${outcome}`));
  if (result.skipped === "outage") lines.push(command("warning", { title }, `${title} ${outcome}`));
  print((answer && `${answer}\n`) + lines.join(""));

  const path = workspace.env.GITHUB_STEP_SUMMARY;
  if (!path) return;
  const tally = findings.length > 0 ? `, with ${count(findings.length, "finding")}` : "";
  const heading = `### \`${title.replace(/[`\p{Cc}]/gu, "")}\` ${outcome}${tally}\n`;
  try {
    const summary = `${heading}${fenced([problem, result.text].join("\n\n"))}\n`;
    Deno.writeTextFileSync(path, summary, { append: true });
  } catch (error) {
    interaction.warn(`Cannot write the step summary to ${path}: ${messageOf(error)}`);
  }
}
