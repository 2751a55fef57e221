import { parse } from "@std/yaml";
import { LIMITS } from "../../base/mod.ts";
import type { SourceFile } from "../../workspace/mod.ts";
import { type Header, readHeaderWith } from "./header_blocks.ts";

export type { Header };

/** Parses YAML with every scalar as a string, so that `007` and `1.10` stay as written. */
export function parseBounded(text: string): unknown {
  const value = parse(text, { schema: "failsafe" });
  let budget: number = LIMITS.headerValues;
  const visit = (node: unknown, depth: number): void => {
    if (--budget < 0) throw new Error(`it holds more than ${LIMITS.headerValues} values`);
    if (depth > LIMITS.headerDepth) throw new Error(`it nests deeper than ${LIMITS.headerDepth}`);
    if (typeof node === "object" && node) {
      for (const inner of Object.values(node)) visit(inner, depth + 1);
    }
  };
  visit(value, 0);
  return value;
}

/** Reads `---` front matter or a leading HTML comment, forgiving all that has one meaning. */
export function readHeader(file: Pick<SourceFile, "path" | "read">): Header {
  return readHeaderWith(file, parseBounded);
}
