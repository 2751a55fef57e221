/** For each line, whether it is part of a code fence, the fence's own marks included. */
export function markFences(lines: readonly string[]): boolean[] {
  let open: string | undefined;
  return lines.map((line) => {
    const [, mark, rest = ""] = /^[\s>]*(?:[-*+] +|\d+[.)] +)?(`{3,}|~{3,})(.*)/.exec(line) ?? [];
    if (open !== undefined) {
      if (mark?.startsWith(open) && rest.trim() === "") open = undefined;
      return true;
    }
    if (mark !== undefined && !rest.includes("`")) open = mark;
    return open !== undefined;
  });
}
