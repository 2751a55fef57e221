import { type Problem, PromptRunError, toPromptRunError } from "../base/mod.ts";
import type { ArgumentSpec } from "../prompt/mod.ts";
import type { PromptLocation } from "../workspace/mod.ts";

/** Mermaid's mark for both ends of a diagram. No state can have this name. */
export const TERMINAL = "[*]";

/** A string as its author wrote it, which `template.ts` fills in when the action runs. */
export type Template = string;

/** Templates by name, as given after `with`. */
export type Settings = ReadonlyMap<string, Template>;

/** What a state does. `store` names a variable for the result. */
export type Action =
  & { store?: string }
  & (
    | { kind: "prompt"; name: string; values: Settings; agent?: Template; mode?: Template }
    | { kind: "workflow"; name: string; values: Settings }
    | { kind: "shell"; command: Template; env: Settings; timeout?: Template; folder?: Template }
    | { kind: "set"; variable: string; value: Template }
    | { kind: "log"; level: "info" | "warning" | "error"; message: Template }
    | { kind: "wait"; amount: Template; unitMs: number }
    | { kind: "wait-for-user"; message: Template }
    | { kind: "abort"; message: Template }
  );

export type ActionOf<Kind extends Action["kind"]> = Extract<Action, { kind: Kind }>;

/** An action, with its place in the file. */
export interface Step {
  action: Action;
  source: string;
  line: number;
}

/** When an edge is taken. A `plain` one has no label. */
export type EdgeKind = "plain" | "always" | "default" | "success" | "failure" | "condition";

export interface Edge {
  to: string;
  kind: EdgeKind;
  label: string;
  line: number;
}

export interface State {
  name: string;
  kind: "plain" | "fork" | "join";
  /** Where the diagram first names it. */
  line: number;
  /** In file order. */
  edges: Edge[];
  step?: Step;
}

/** The states by name. The one named `TERMINAL` is the start. */
export type Graph = ReadonlyMap<string, State>;

/** A workflow file, read. */
export interface Workflow {
  location: PromptLocation;
  title: string;
  mode?: { id: string; line: number };
  parameters: ArgumentSpec[];
  modelMayInvoke: boolean;
  states: Graph;
  /** Each fork's join. */
  joins: ReadonlyMap<string, string>;
}

/** Collects what is wrong with one file, so that all of it can be reported at once. */
export class Faults {
  readonly problems: Problem[] = [];
  readonly #path: string;

  constructor(path: string) {
    this.#path = path;
  }

  get hasErrors(): boolean {
    return this.problems.some(({ severity }) => severity === "error");
  }

  error(line: number, message: string): void {
    this.problems.push({ path: this.#path, line, severity: "error", message });
  }

  warn(line: number, message: string): void {
    this.problems.push({ path: this.#path, line, severity: "warning", message });
  }

  /** Records a thrown error as a fault of `line`. Anything but our own errors is thrown on. */
  caught(line: number, error: unknown): void {
    if (!(error instanceof PromptRunError) || error.kind === "interrupted") throw error;
    const { hint } = error.details;
    this.error(line, `${error.message}${hint ? `. ${hint}` : ""}`.replace(/\s*\n\s*/g, " "));
  }
}

/** The error, at this place unless it has one of its own. */
export function placed(thrown: unknown, place?: { path: string; line?: number }): PromptRunError {
  const error = toPromptRunError(thrown);
  if (error.details.path === undefined && error.kind !== "interrupted") {
    Object.assign(error.details, place);
  }
  return error;
}

/** The actions of a graph, with their states. */
export function stepsOf(states: Graph): (Step & { state: State })[] {
  return [...states.values()].flatMap((state) => state.step ? [{ ...state.step, state }] : []);
}

/** Every string of an action that is filled in when it runs. */
export function templatesOf(action: Action): Template[] {
  const written = (...templates: (Template | undefined)[]): Template[] =>
    templates.filter((template) => template !== undefined);
  switch (action.kind) {
    case "prompt":
      return written(...action.values.values(), action.agent, action.mode);
    case "workflow":
      return written(...action.values.values());
    case "shell":
      return written(action.command, ...action.env.values(), action.timeout, action.folder);
    case "set":
      return [action.value];
    case "wait":
      return [action.amount];
    default:
      return [action.message];
  }
}
