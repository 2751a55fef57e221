import { InterruptedError } from "../../base/mod.ts";
import { OUTPUTS } from "../variables.ts";
import type { State } from "../workflow.ts";
import { assign, speak, type Track } from "./branch.ts";
import { type Failure, isRejection } from "./transition.ts";

/** A track that starts from where `track` stands, and whose changes stay its own. */
export function offshoot(track: Track, changes: Partial<Track>): Track {
  return {
    ...track,
    variables: new Map(track.variables),
    assigned: new Set(),
    answers: [],
    gates: new Map(),
    ...changes,
  };
}

/** The failures of several branches as one. It is only as mild as the worst of them. */
function combine(failures: readonly Failure[]): Failure | undefined {
  const worst = (["error", "outage", "command", "verdict"] as const)
    .flatMap((cause) => failures.filter((failure) => failure.cause === cause))[0];
  if (worst === undefined) return undefined;
  const cause = worst.cause === "outage" && failures.some(isRejection) ? "error" : worst.cause;
  return { ...worst, cause, evidence: failures.flatMap(({ evidence }) => evidence) };
}

function merge(track: Track, branches: readonly Track[], failed: readonly Track[]): void {
  const changes = ({ assigned, variables }: Track): [string, unknown][] =>
    [...assigned].map((name) => [name, variables.get(name)]);
  const isError = [track, ...branches].some(({ variables }) => variables.get("is_error"));
  for (const branch of branches) {
    assign(track, changes(branch));
    track.answers.push(...branch.answers);
    for (const [state, standing] of branch.gates) track.gates.set(state, standing);
  }
  // A later branch's success must not cover an earlier one's verdict or exit status.
  for (const branch of failed) assign(track, changes(branch).filter(([name]) => OUTPUTS.has(name)));
  const failure = failed.length > 0;
  assign(track, Object.entries({ success: !failure, failure, is_error: isError }));
}

/**
 * Runs a fork's branches at once, each in its own session, and merges them in file order. A branch
 * that fails lets the others finish. One that ends the whole run stops them.
 */
export async function runBranches(
  track: Track,
  fork: State,
  walk: (branch: Track, first: string) => Promise<Failure | undefined>,
): Promise<Failure | undefined> {
  const stop = new AbortController();
  const signal = AbortSignal.any([track.context.signal, stop.signal]);
  const context = { ...track.context, signal };
  const thrown: unknown[] = [];
  const ends = await Promise.all(fork.edges.map(async ({ to }) => {
    const branch = offshoot(track, {
      context,
      parallel: true,
      conversation: track.conversation.branch(),
    });
    try {
      return { branch, failure: await walk(branch, to) };
    } catch (error) {
      thrown.push(error);
      stop.abort(new InterruptedError());
      return { branch };
    } finally {
      await branch.conversation.close();
    }
  }));
  const branches = ends.map(({ branch }) => branch);
  merge(track, branches, ends.filter(({ failure }) => failure).map(({ branch }) => branch));
  if (!track.parallel) {
    for (const answer of branches.flatMap(({ answers }) => answers)) await speak(track.run, answer);
  }
  if (thrown.length > 0) throw thrown[0];
  for (const { conversation } of branches) track.conversation.absorb(conversation);
  const failures = ends.flatMap(({ failure }) => failure ?? []);
  const failure = combine(failures);
  for (const { cause, error } of failures) {
    if (cause !== "verdict" && error.message !== failure?.error.message) {
      track.context.interaction.warn(error.message);
    }
  }
  return failure;
}
