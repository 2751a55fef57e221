import type { ProblemList } from "../../base/mod.ts";
import { type Graph, type State, TERMINAL } from "../workflow.ts";

/** How deep forks, or workflows, may lie inside each other. */
export const MAX_NESTING = 16;

const isAbort = (state: State): boolean => state.step?.action.kind === "abort";

/** The states that the start leads to, nearest first. */
export function reachableStates(states: Graph): State[] {
  const names = new Set([TERMINAL]);
  for (const name of names) for (const { to } of states.get(name)?.edges ?? []) names.add(to);
  return [...names].flatMap((name) => states.get(name) ?? []);
}

function checkEdges({ name, kind, edges }: State, faults: ProblemList): void {
  if (kind === "fork") {
    for (const { line } of edges.filter(({ kind }) => kind !== "plain" && kind !== "always")) {
      faults.error(line, `The fork "${name}" takes all its edges. Remove this label.`);
    }
    return;
  }
  const open = edges.find(({ kind }) => ["plain", "always", "default"].includes(kind));
  for (const edge of open ? edges.slice(edges.indexOf(open) + 1) : []) {
    if (edge.kind === "plain" || edge.kind === open?.kind) {
      faults.error(
        edge.line,
        `This edge is never taken: the one on line ${open?.line} comes first. Label them, or ` +
          `${name === TERMINAL ? "start at" : "lead to"} a <<fork>> state to take both.`,
      );
    } else if (open?.kind === "always" || !["failure", "always"].includes(edge.kind)) {
      faults.warn(edge.line, `The edge on line ${open?.line} wins over this one. Put it last.`);
    }
  }
  for (const { kind, label, line } of edges) {
    if (kind !== "condition" && /(^|\s)(not?|!)\s/i.test(label)) {
      faults.error(line, `"${label}" would be taken on ${kind}. Write "success" or "failure".`);
    }
  }
}

/** Pairs forks with joins, by walking each branch and stepping over the forks inside it. */
class Forks {
  readonly joins = new Map<string, string>();
  readonly #states: Graph;
  readonly #faults: ProblemList;

  constructor(states: Graph, faults: ProblemList) {
    this.#states = states;
    this.#faults = faults;
  }

  /** The joins, and the end, at which the paths from `first` stop, inside the forks `outer`. */
  stopsFrom(first: readonly string[], outer: readonly string[]): Set<string> {
    const stops = new Set<string>();
    const names = new Set(first);
    for (const name of names) {
      let state = this.#states.get(name);
      if (name === TERMINAL || state?.kind === "join") {
        stops.add(name);
        continue;
      }
      if (state?.kind === "fork") state = this.#joinOf(state, outer);
      if (state && !isAbort(state)) { for (const { to } of state.edges) names.add(to); }
    }
    return stops;
  }

  #joinOf({ name, line, edges }: State, outer: readonly string[]): State | undefined {
    const refuse = (message: string): undefined => void this.#faults.error(line, message);
    if (this.#faults.hasErrors) return undefined;
    if (this.joins.has(name)) return this.#states.get(this.joins.get(name) ?? "");
    if (outer.includes(name)) {
      return refuse(`A branch leads back to its fork "${name}". Loop from the join instead.`);
    }
    if (outer.length >= MAX_NESTING) return refuse(`Forks are nested over ${MAX_NESTING} deep.`);
    const branches = new Set(edges.map(({ to }) => to));
    if (branches.size < 2 || branches.size < edges.length) {
      return refuse(`The fork "${name}" needs edges to two or more different states.`);
    }
    const [join, ...others] = this.stopsFrom([...branches], [...outer, name]);
    if (this.#faults.hasErrors) return undefined;
    if (join === undefined || join === TERMINAL || others.length > 0) {
      return refuse(
        `The branches of "${name}" do not all end at one join. Declare "state NAME <<join>>", ` +
          "and lead every branch to it.",
      );
    }
    this.joins.set(name, join);
    return this.#states.get(join);
  }
}

/** Checks that a run can get everywhere and can end. Returns each fork's join. */
export function checkStructure(states: Graph, faults: ProblemList): Map<string, string> {
  const start = states.get(TERMINAL);
  if (start === undefined || start.edges.length === 0) {
    faults.error(start?.line ?? 1, 'The diagram has no start. Add "[*] --> first_state".');
    return new Map();
  }
  const reachable = new Set(reachableStates(states));
  for (const state of states.values()) {
    const { name, line, edges } = state;
    if (!reachable.has(state)) {
      faults.error(line, `The state "${name}" is unreachable. Add an edge to it, or remove it.`);
    } else if (edges.length === 0 && !isAbort(state)) {
      faults.error(
        line,
        `No edge leaves the state "${name}". To end there, add "${name} --> [*]".`,
      );
    }
    checkEdges(state, faults);
  }
  if (faults.hasErrors) return new Map();
  if (![...reachable].some(({ edges }) => edges.some(({ to }) => to === TERMINAL))) {
    faults.error(start.line, 'The run can never end. Add "last_state --> [*]".');
  }
  const forks = new Forks(states, faults);
  for (const name of forks.stopsFrom(start.edges.map(({ to }) => to), [])) {
    if (name === TERMINAL) continue;
    faults.error(
      states.get(name)?.line ?? start.line,
      `The join "${name}" can be reached without a fork. Lead only a fork's branches to it.`,
    );
  }
  return forks.joins;
}
