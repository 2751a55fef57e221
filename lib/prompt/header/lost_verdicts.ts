import { markFences, nearest } from "../../base/mod.ts";
import type { Header } from "./header.ts";
import { GATE_KEYS, normalizeKey, OUR_KEYS } from "./keys.ts";

const GATE_LINE = /^[ \t]*(?:<!--[ \t]*)?((?:fail|pass)[_-]sentinel):/im;

/** A verdict pattern that has no effect, and why. */
export interface LostVerdict {
  line: number;
  message: string;
}

/** The verdict keys that are misspelt. */
export function misspeltVerdicts({ lines }: Header): LostVerdict[] {
  return Object.entries(lines).flatMap(([key, line]) => {
    const meant = !OUR_KEYS.includes(key) && nearest(key, [...GATE_KEYS, "sentinel"]);
    return meant ? { line, message: `"${key}" is ignored. Did you mean "${meant}"?` } : [];
  });
}

/** The verdict keys that stand in the body, as in a comment below a title, and so are only text. */
export function misplacedVerdicts({ body, bodyLine, lines }: Header): LostVerdict[] {
  if (!GATE_LINE.test(body)) return [];
  const texts = body.split("\n");
  return markFences(texts).flatMap((fenced, index) => {
    const key = GATE_LINE.exec(texts[index] ?? "")?.[1];
    if (fenced || key === undefined || normalizeKey(key) in lines) return [];
    const message = `"${key}" is only text here. Move the metadata to the top of the file`;
    return { line: bodyLine + index, message };
  });
}
