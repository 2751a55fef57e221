import { type ArgumentSpec, faultOf, variableKey } from "../header/arguments.ts";
import { matchEach } from "../header/matching.ts";

/** The latest value of an argument in these texts, the last of which is the latest. */
export async function recall(
  spec: ArgumentSpec,
  texts: readonly string[],
  signal: AbortSignal,
): Promise<string | undefined> {
  const name = variableKey(spec.name).replaceAll("_", "[-_ ]");
  const statement = new RegExp(
    `(?<![\\w-])${name}[*"'\`]{0,2}[ \\t]?[:=][* \\t]{0,8}(?:"([^"\\n]+)"|(\\S.*))`,
    "gi",
  );
  const found = spec.pattern
    ? await matchEach(spec.pattern, texts, signal)
    : texts.flatMap((text) => [...text.matchAll(statement)].map((match) => match[1] ?? match[2]));
  return found.map((value) => value?.trim()).findLast((value) => value && !faultOf(spec, value));
}
