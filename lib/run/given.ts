import { nearest } from "../base/mod.ts";
import { type Given, type KnownNames, readWords, splitLine, variableKey } from "../prompt/mod.ts";
import { withoutSecrets } from "../secrets/mod.ts";
import type { RunContext } from "../session/mod.ts";
import type { Request } from "./request.ts";

/** Given values that stand in for a provider's, and so are redacted like those. */
const CONTEXT_KEYS = ["diff", "transcript", "previous_chat", "history", "clip", "memory"];

/** Reads a request's words and variables. Plain words fill Claude's named `arguments` in order. */
export function readGiven(request: Request, known: KnownNames, context: RunContext): Given {
  const variables = Object.entries(request.variables ?? {});
  const isLine = ([name]: [string, string]): boolean =>
    name.toUpperCase() === "ARGUMENTS" && !known.get(name);
  let line = (request.line ?? variables.find(isLine)?.[1])?.trim();
  const words = readWords([...request.words ?? [], ...splitLine(line ?? "")], known);
  const values = new Map(
    variables.filter((entry) => !isLine(entry)).map(([name, value]) => [variableKey(name), value]),
  );
  const redacted = (key: string, value: string): string =>
    CONTEXT_KEYS.includes(key) ? withoutSecrets(value, key, context) : value;
  for (const [key, value] of values) values.set(key, redacted(key, value));
  const repeated = new Set<string>();
  for (const word of words) {
    const { sets, unknownFlag } = word;
    const meant = unknownFlag &&
      nearest(
        unknownFlag,
        [...request.optionNames ?? [], ...known.keys()].filter((name) => name !== unknownFlag),
      );
    if (meant) {
      context.interaction.warn(
        `"--${unknownFlag}" is no option or argument. Did you mean "--${meant}"?`,
      );
    }
    if (sets === undefined) continue;
    const value = redacted(sets.key, sets.value);
    if (value !== sets.value) {
      word.typed = word.typed.map((typed) => typed.replace(sets.value, () => value));
      line = undefined;
    }
    const earlier = repeated.has(sets.key) ? values.get(sets.key) : undefined;
    const isList = known.get(sets.key)?.type === "list";
    if (earlier !== undefined && earlier !== value && !isList && !word.plain) {
      context.interaction.warn(`"${sets.key}" is given twice, and the last value counts`);
    }
    values.set(sets.key, earlier !== undefined && isList ? `${earlier},${value}` : value);
    repeated.add(sets.key);
  }
  const open = [...known].filter(([key, spec]) => spec?.positional && !values.has(key));
  for (const [index, word] of words.filter(({ plain }) => plain).slice(0, open.length).entries()) {
    word.sets = { key: open[index]?.[0] ?? "", value: word.typed.join(" ") };
    values.set(word.sets.key, word.sets.value);
  }
  const typed = words.flatMap((word) => word.typed).join(" ");
  return { values, words, text: line !== undefined && !request.words?.length ? line : typed };
}
