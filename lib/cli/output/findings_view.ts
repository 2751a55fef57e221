import { paragraphs, withoutEscapes } from "../../base/mod.ts";
import {
  type Finding,
  isFinding,
  type Level,
  levelOf,
  tallyOf,
  withoutVerdicts,
} from "../../review/mod.ts";
import { outcomeOf, type RunResult } from "../../run/mod.ts";
import { wrapped } from "../terminal/characters.ts";
import { paint, type Style, terminalWidth } from "./streams.ts";

const COLOURS: Record<Level, Style> = { error: "red", warning: "yellow", note: "cyan" };
const INDENT = "    ";

function findingLines(finding: Finding, columns: number): string[] {
  const { line, placed, severity, message, code, dismissed } = finding;
  const title = paint(
    dismissed ? "dim" : COLOURS[levelOf(finding)],
    dismissed ? `${severity}, dismissed` : severity,
  );
  const place = placed ? `line ${line}` : "no such line";
  const [shown = "", ...cut] = wrapped(
    withoutEscapes(code ?? "").replaceAll("\t", "  "),
    columns - INDENT.length - 3,
  );
  return [
    `  ${title}  ${finding.path && `${place}  `}${paint("dim", finding.id)}`,
    ...shown ? [paint("dim", `${INDENT}│ ${shown}${cut.length > 0 ? "…" : ""}`)] : [],
    ...wrapped(withoutEscapes(message), columns - INDENT.length).map((text) => INDENT + text),
  ];
}

/** Findings for a terminal: by file, each with its line of code. */
export function findingsByFile(findings: readonly Finding[]): string {
  const columns = terminalWidth();
  return paragraphs(...[...Map.groupBy(findings, ({ path }) => path)].map(([path, own]) =>
    [
      paint("bold", withoutEscapes(path) || "In no file"),
      ...own.toSorted((a, b) => a.line - b.line).flatMap((finding) =>
        findingLines(finding, columns)
      ),
    ].join("\n")
  ));
}

/** A review for a terminal: its findings, what else the model said, and then a count. */
export function findingsView(result: RunResult): string {
  const { findings, text, facts } = result;
  const prose = withoutVerdicts(text).split("\n")
    .filter((line) => !isFinding(line) && !/^\W*no findings\W*$|^## \S+: (PASS|FAIL)$/i.test(line))
    .join("\n")
    .replace(/\n{3,}/g, "\n\n").trim();
  const closing = `${facts?.name} ${outcomeOf(result)}: ${tallyOf(findings) || "no findings"}`;
  return `${
    paragraphs(
      findingsByFile(findings),
      prose.split("\n").flatMap((line) => wrapped(line, terminalWidth())).join("\n"),
      paint(result.verdict === "pass" ? "green" : "red", withoutEscapes(closing)),
    )
  }\n`;
}
