import { paragraphs } from "../base/mod.ts";
import type { VerdictRules } from "../prompt/mod.ts";
import {
  blocks,
  distinctFindings,
  type Finding,
  formatFinding,
  withoutVerdicts,
} from "../review/mod.ts";
import type { Context } from "../workspace/mod.ts";
import { finish } from "./finish.ts";
import { inPool, type Pool } from "./pool.ts";
import { emptyResult, type Running, type RunResult, totalUsage } from "./result.ts";

const AT_ONCE = 3;

/** A review's parts as one answer: every finding, any objection that is none, and one verdict. */
function oneReview(
  results: readonly RunResult[],
  findings: readonly Finding[],
  verdict: RunResult["verdict"],
): string {
  const unlisted = results.filter((result) =>
    result.verdict !== "pass" && !result.findings.some((finding) => blocks(finding, "warning"))
  );
  return paragraphs(
    findings.map(formatFinding).join("\n") || (verdict === "pass" && "No findings."),
    ...unlisted.map(({ text }) => withoutVerdicts(text)),
    verdict !== null && `VERDICT: ${verdict.toUpperCase()}`,
  );
}

/** All parts must pass. One that fails, fails the whole, whatever became of the others. */
function combine(results: readonly RunResult[], { review }: VerdictRules): RunResult {
  const failed = results.find(({ verdict }) => verdict === "fail");
  const errors = results.flatMap(({ error }) => error ?? []);
  const error = errors.find(({ kind }) => kind !== "no-verdict") ?? errors[0];
  const isWhole = failed !== undefined || error === undefined || error.kind === "no-verdict";
  const allPass = results.every(({ verdict }) => verdict === "pass");
  const verdict = failed ? "fail" : allPass ? "pass" : null;
  const findings = distinctFindings(results.flatMap((result) => result.findings));
  // What is printed last stays on the screen, so that must not be a pass.
  const failedLast = results.toSorted((a, b) =>
    Number(a.verdict !== "pass") - Number(b.verdict !== "pass")
  );
  const text = review
    ? oneReview(results, findings, verdict)
    : paragraphs(...failedLast.map(({ text }) => text.trimEnd()));
  return emptyResult({
    ...failed ?? results.find((result) => result.error === error),
    text: isWhole ? text : "",
    verdict,
    findings,
    usage: totalUsage(results),
    cached: results.every(({ cached }) => cached),
    skipped: failed || error ? undefined : results.find(({ skipped }) => skipped)?.skipped,
    error,
  });
}

/** Runs the parts of a split diff a few at a time, and tells of them in order. */
export async function* runParts(
  bodies: readonly string[],
  { agent, rules }: { agent: string; rules: VerdictRules },
  runOne: (body: string, context: Context) => Running,
  context: Context,
): Running {
  const parts = bodies.length;
  const results: RunResult[] = [];
  const pool: Pool<string> = {
    items: bodies,
    jobs: AT_ONCE,
    start: (body, own) => finish(runOne(body, own), own),
    // The run can no longer pass, and the next part would most likely meet the same fault.
    stops: ({ error }) => error !== undefined && error.kind !== "no-verdict",
  };
  yield { type: "start", agent, part: 1, parts };
  for await (const { events, result } of inPool(pool, context)) {
    yield* events;
    if (results.push(result) < parts) {
      yield { type: "start", agent, part: results.length + 1, parts };
    }
  }
  context.signal.throwIfAborted();
  const failed = results.flatMap(({ verdict }, index) => verdict === "fail" ? index + 1 : []);
  if (failed.length > 0) {
    context.interaction.note(`The review fails in part ${failed.join(" and part ")} of ${parts}.`);
  }
  return combine(results, rules);
}
