import type { Workspace } from "../../workspace/mod.ts";
import { namesIn, type Piece } from "../assembly.ts";
import { variableKey } from "../header/arguments.ts";
import { toBoolean } from "../header/fields.ts";
import { renderLiquid } from "../liquid.ts";
import type { Filling } from "./values.ts";

/** A value with the type that its argument declares. A blank is nil, as Liquid counts "" as true. */
function typed(key: string, { inputs, prompt }: Filling): unknown {
  const value = inputs.variables.get(key)?.value;
  if (typeof value !== "string") return value;
  if (value === "") return undefined;
  const type = prompt.metadata.args.find(({ name }) => variableKey(name) === key)?.type;
  if (type === "boolean") return toBoolean(value);
  if (type === "list") return value.split(",").map((item) => item.trim());
  return type === "number" && String(Number(value)) === value ? Number(value) : value;
}

/** Liquid's own syntax, which is skipped, or one of the two placeholders that work everywhere. */
const DOLLAR_NAME =
  /\{%-?\s*raw\b[^]*?(?:\bendraw\s*-?%\}|$)|\{[{%][^{}]*[%}]\}|(\\?)\$(ARGUMENTS|previous_chat\b)/g;

/** Renders a Liquid piece with the run's variables. */
export function renderLiquidPiece(
  piece: Piece,
  filling: Filling,
  workspace: Workspace,
): Promise<string> {
  const scope: Record<string, unknown> = {};
  const define = (name: string, get: () => unknown): void =>
    void Object.defineProperty(scope, name, { get, enumerable: true, configurable: true });
  define("ARGUMENTS", () => filling.allArguments());
  for (const key of filling.inputs.variables.keys()) {
    for (const name of [key, key.replaceAll("_", "-")]) {
      define(name, () => {
        filling.markUsed(key);
        return typed(key, filling);
      });
    }
  }
  // A name in a branch that is not taken was still put to use.
  for (const key of namesIn(piece)) filling.markUsed(key);
  const body = piece.body.replace(DOLLAR_NAME, (whole, escape?: string, name?: string) => {
    if (name === undefined) return whole;
    return escape ? `$${name}` : `{{ ${name} }}`;
  });
  return renderLiquid(body, scope, { workspace, path: piece.file.path, line: piece.bodyLine });
}
