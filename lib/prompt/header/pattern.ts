import { messageOf } from "../../base/mod.ts";
import type { Fields } from "./fields.ts";

/** A regular expression from a prompt's metadata, and where it stands. */
export interface Pattern {
  /** As the author wrote it. */
  written: string;
  /** Compiled. */
  regex: RegExp;
  /** The prompt's file. */
  path: string;
  /** The line in it. */
  line: number;
}

const POSIX_CLASSES: Record<string, string> = {
  alnum: "a-zA-Z0-9",
  alpha: "a-zA-Z",
  ascii: "\\x00-\\x7f",
  blank: " \\t",
  cntrl: "\\x00-\\x1f\\x7f",
  digit: "0-9",
  graph: "!-~",
  lower: "a-z",
  print: " -~",
  punct: "!-\\/:-@\\[-`{-~",
  space: "\\s",
  upper: "A-Z",
  word: "\\w",
  xdigit: "0-9a-fA-F",
};

/** JavaScript would read these other dialects' escapes as plain letters, and never match. */
const FOREIGN_ESCAPES: Record<string, string> = { A: "^", z: "$", Z: "$", h: "[ \\t]" };

/** Compiles a pattern, which may start with `(?i)` and hold POSIX classes. */
export function compilePattern(written: string): RegExp {
  if (written.includes("\b")) throw new Error("in double quotes, \\b is a backspace");
  const [prefix = "", flags = ""] = /^\(\?([ims]+)\)/.exec(written) ?? [];
  const source = written.slice(prefix.length).replace(/\n$/, "")
    .replace(/\\(.)|\[:(\w+):\]|\(\?P</g, (whole, escaped?: string, name?: string) => {
      if (escaped !== undefined) return FOREIGN_ESCAPES[escaped] ?? whole;
      if (name === undefined) return "(?<";
      if (!Object.hasOwn(POSIX_CLASSES, name)) throw new Error(`${whole} is no POSIX class`);
      return POSIX_CLASSES[name] ?? whole;
    });
  const needsUnicode = /\\[pP]\{|\\u\{|\[[^\]]*[\ud800-\udbff]/.test(source);
  return new RegExp(source, [...new Set(`${flags}gm${needsUnicode ? "u" : ""}`)].join(""));
}

/** Reads the pattern under `key`. A key that is there with no pattern is an error. */
export function readPattern(fields: Fields, key: string): Pattern | undefined {
  if (!fields.has(key)) return undefined;
  const written = fields.text(key);
  const hint = "Write a regular expression in 'single quotes'.";
  if (!written) throw fields.error(key, "it is empty", hint);
  try {
    return { written, regex: compilePattern(written), ...fields.placeOf(key) };
  } catch (error) {
    throw fields.error(
      key,
      messageOf(error).replace(
        /^Invalid regular expression: .*: /s,
        `bad regular expression ${written}: `,
      ),
      hint,
    );
  }
}
