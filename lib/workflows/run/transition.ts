import type { PromptRunError } from "../../base/mod.ts";
import { holds, namesInCondition } from "../../typed/mod.ts";
import { FLAGS, type Variables } from "../variables.ts";
import { type Edge, type State, TERMINAL, type Workflow } from "../workflow.ts";

/** An action that did not succeed. */
export interface Failure {
  /** What ends the run, unless an edge takes the failure. */
  error: PromptRunError;
  /** A verdict and a command's status are answers. After an `error` or `outage` there is none. */
  cause: "verdict" | "command" | "error" | "outage";
  /** The variables that tell of it. */
  evidence: readonly string[];
}

/** Whether the action ran, and its answer was no. */
export function isRejection({ cause }: Failure): boolean {
  return cause === "verdict" || cause === "command";
}

/** Whether an edge is written with this failure in mind. */
function heeds({ kind, label }: Edge, failure: Failure): boolean {
  if (kind === "success" || kind === "failure" || kind === "always") return true;
  // With no answer, a test of the answer is merely false, which must not pass for a result.
  const telling = isRejection(failure) ? failure.evidence : Object.keys(FLAGS);
  return kind === "condition" && namesInCondition(label).some((name) => telling.includes(name));
}

/** The edges that may be taken while a failure is waiting for one, in the order to try them. */
function edgesAfter(failure: Failure, edges: readonly Edge[]): Edge[] {
  const choosesByOutcome = isRejection(failure) && edges.some((edge) => heeds(edge, failure));
  const allowed = edges.filter((edge) =>
    choosesByOutcome || edge.kind === "plain" || heeds(edge, failure)
  );
  return allowed.toSorted((a, b) => Number(a.kind === "default") - Number(b.kind === "default"));
}

/**
 * The edge to take out of a state, if any. An unlabelled edge carries a failure only to a state
 * with no action that has an edge for it.
 */
export async function chooseEdge(
  workflow: Workflow,
  state: State,
  now: { variables: Variables; failure?: Failure; signal: AbortSignal },
  visited: Set<string> = new Set(),
): Promise<Edge | undefined> {
  const { variables, failure, signal } = now;
  const isTaken = async ({ kind, label, line, to }: Edge): Promise<boolean> => {
    if (kind === "success" || kind === "failure") return variables.get(kind) === true;
    if (kind === "condition") {
      return await holds(label, variables, { path: workflow.location.path, line }, signal);
    }
    if (kind !== "plain" || failure === undefined) return true;
    const next = to === TERMINAL || visited.has(to) ? undefined : workflow.states.get(to);
    if (next === undefined || next.step || next.kind !== "plain") return false;
    return await chooseEdge(workflow, next, now, visited.add(to)) !== undefined;
  };
  for (const edge of failure ? edgesAfter(failure, state.edges) : state.edges) {
    if (await isTaken(edge)) return edge;
  }
}
