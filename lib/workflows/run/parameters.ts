import {
  checkGiven,
  type Declaring,
  resolveArguments,
  textOf,
  toBoolean,
  variableKey,
  type Variables,
} from "../../prompt/mod.ts";
import { askingContext, readGiven, type Request } from "../../run/mod.ts";
import type { Context } from "../../workspace/mod.ts";

/** A workflow's parameters as texts: given, asked for or by default. Plain words are `ARGUMENTS`. */
export async function bindArguments(
  declaring: Declaring,
  request: Request,
  context: Context,
): Promise<Record<string, string>> {
  const known = new Map(declaring.args.map((spec) => [variableKey(spec.name), spec]));
  const { values, words } = await readGiven(request, known, context);
  checkGiven(declaring, values);
  const variables: Variables = new Map(
    [...values].map(([key, value]) => [key, { value, source: "given" }]),
  );
  await resolveArguments(
    { interactive: true, ...declaring },
    variables,
    askingContext(context, request),
  );
  const loose = words.filter(({ sets }) => !sets).flatMap(({ typed }) => typed).join(" ");
  return Object.fromEntries([
    ...loose ? [["ARGUMENTS", loose]] : [],
    ...[...variables].map(([key, { value }]) => {
      const flag = known.get(key)?.type === "boolean" ? toBoolean(value) : undefined;
      return [key, textOf(flag ?? value)];
    }),
  ]);
}
