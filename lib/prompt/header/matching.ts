import {
  abortable,
  formatDuration,
  LIMITS,
  PromptRunError,
  settlesWithin,
} from "../../base/mod.ts";
import type { Pattern } from "./pattern.ts";

/** The steps that we risk on this thread: some tens of milliseconds. */
const SAFE_STEPS = 5e7;

/** An upper bound on the steps that a backtracking match of these texts can take. */
function worstCase({ source }: RegExp, texts: readonly string[]): number {
  const shape = source.replace(/\\[1-9k]/g, ")*").replace(/\\.|\[(?:\\.|[^\]\\])*\]/g, "x")
    .replaceAll("(?", "(");
  if (/\)[*+{]/.test(shape)) return Infinity;
  const bounded = [...shape.matchAll(/\{(\d+),?(\d*)\}/g)].filter(([whole]) =>
    !whole.endsWith(",}")
  );
  const ways = bounded.reduce(
    (product, [, least, most]) => product * (Number(most || least) + 1),
    1,
  );
  const occurrences = (mark: RegExp): number => shape.match(mark)?.length ?? 0;
  const isAnchored = shape.startsWith("^") && !shape.replace(/\([^()]*\)/g, "").includes("|");
  const [repeats, forks] = [occurrences(/[*+{]/g) - bounded.length, occurrences(/[?|]/g)];
  return texts.reduce((sum, text) => {
    const starts = isAnchored && !text.includes("\n") ? 0 : 1;
    return sum + (text.length + 1) ** (repeats + starts) * 2 ** forks * ways;
  }, 0);
}

/** Whether a line matches, where that is sure to be quick to tell. Otherwise false. */
export function matchesCheaply({ regex }: Pattern, line: string): boolean {
  return worstCase(regex, [line]) <= SAFE_STEPS && line.search(regex) !== -1;
}

/** This also runs in a worker, from its source text, so it can use nothing around it. */
function lastMatches(regex: RegExp, texts: readonly string[]): (string | undefined)[] {
  return texts.map((text) => {
    let found: string | undefined;
    for (const match of text.matchAll(regex)) found = match.slice(1).find(Boolean) ?? match[0];
    return found;
  });
}

/**
 * For each text, the first group of the pattern's last match, or else that whole match. A pattern
 * that might backtrack for long runs in a worker, which can be stopped.
 */
export async function matchEach(
  pattern: Pattern,
  texts: readonly string[],
  signal: AbortSignal,
): Promise<(string | undefined)[]> {
  const { regex, path, line } = pattern;
  if (worstCase(regex, texts) <= SAFE_STEPS) return lastMatches(regex, texts);
  const script = `self.onmessage = ({ data }) => {
    postMessage("started");
    postMessage((${lastMatches})(new RegExp(data.source, data.flags), data.texts));
  };`;
  const worker = new Worker(`data:text/javascript,${encodeURIComponent(script)}`, {
    type: "module",
  });
  const started = Promise.withResolvers<void>();
  const finished = Promise.withResolvers<(string | undefined)[] | undefined>();
  worker.onmessage = ({ data }) => data === "started" ? started.resolve() : finished.resolve(data);
  worker.onerror = (event) => {
    event.preventDefault();
    started.resolve();
    finished.resolve(undefined);
  };
  try {
    worker.postMessage({ source: regex.source, flags: regex.flags, texts });
    await abortable(started.promise, signal);
    const matching = abortable(finished.promise, signal);
    const matches = await settlesWithin(matching, LIMITS.patternMs) ? await matching : undefined;
    if (matches !== undefined) return matches;
    throw new PromptRunError(
      "prompt",
      `Cannot match ${pattern.written} within ${formatDuration(LIMITS.patternMs)}`,
      { path, line, hint: "It backtracks too much. Avoid a repeat inside a repeat, as in (a+)+." },
    );
  } finally {
    worker.terminate();
  }
}
