import { PromptRunError } from "../base/mod.ts";
import { type Diff, formatFile, type Hunk, inNew, inOld, linesOf } from "../git/mod.ts";

const CONTINUES = "\n\\ This line goes on in the next part\n";
/** The longest `@@` line that a part of a hunk gets. */
const TITLE_CHARS = 56;
/** With less room for lines than this, a review of the parts would mean nothing. */
const LEAST_ROOM = CONTINUES.length + 16;

/** Cuts a line into pieces that fit. In a hunk each piece keeps the line's sign. */
function piecesOfLine(line: string, room: number, signed: boolean): string[] {
  const sign = signed ? line.charAt(0) : "";
  const pieces: string[] = [];
  let start = sign.length;
  while (sign.length + line.length - start > room) {
    let end = start + room - sign.length - CONTINUES.length;
    if (/[\uD800-\uDBFF]/.test(line.charAt(end - 1))) end--;
    pieces.push(sign + line.slice(start, end) + CONTINUES);
    start = end;
  }
  return [...pieces, sign + line.slice(start)];
}

/** Cuts a hunk into texts of at most `size`, each a hunk with its own line numbers. */
function piecesOfHunk({ starts, text: whole }: Hunk, size: number): string[] {
  if (whole.length <= size) return [whole];
  const room = size - (starts ? TITLE_CHARS : 0);
  const at = { old: starts?.old ?? 0, new: starts?.new ?? 0 };
  const pieces: string[] = [];
  const add = (text: string, counts: { old: number; new: number }): void => {
    const side = (name: "old" | "new"): string =>
      `${at[name] - Number(counts[name] === 0)},${counts[name]}`;
    if (text !== "") pieces.push((starts ? `@@ -${side("old")} +${side("new")} @@\n` : "") + text);
  };
  const body = starts ? whole.slice(whole.indexOf("\n") + 1 || whole.length) : whole;
  let held = { from: 0, old: 0, new: 0 };
  const moveOn = (from: number): void => {
    [at.old, at.new] = [at.old + held.old, at.new + held.new];
    held = { from, old: 0, new: 0 };
  };
  for (const [line, end] of linesOf(body)) {
    if (end - held.from > room) {
      add(body.slice(held.from, end - line.length), held);
      moveOn(end - line.length);
    }
    held.old += inOld(line);
    held.new += inNew(line);
    if (line.length <= room) continue;
    for (const text of piecesOfLine(line, room, starts !== undefined)) add(text, held);
    moveOn(end);
  }
  add(body.slice(held.from), held);
  return pieces;
}

/**
 * Cuts a diff into parts of at most `maxChars`: between files where that will do, then between
 * hunks, then between lines. Nothing is lost, and each part names its files and line numbers.
 */
export function splitDiff({ lead, files }: Diff, maxChars: number): string[] {
  const parts = [""];
  const add = (text: string): void => {
    const part = parts.at(-1) ?? "";
    if (part.length + text.length <= maxChars) parts[parts.length - 1] = part + text;
    else parts.push(text);
  };
  for (const { header, hunks } of [{ header: "", hunks: lead }, ...files]) {
    const whole = formatFile({ header, hunks });
    if (whole.length <= maxChars) {
      add(whole);
      continue;
    }
    const size = maxChars - header.length;
    if (size < TITLE_CHARS + LEAST_ROOM) {
      throw new PromptRunError("usage", "The token budget leaves too little room for the diff", {
        hint: "Raise it with --token-budget.",
      });
    }
    hunks.flatMap((hunk) => piecesOfHunk(hunk, size)).forEach((piece, index) => {
      const joins = index > 0 && (parts.at(-1) ?? "").length + piece.length <= maxChars;
      add(joins ? piece : header + piece);
    });
  }
  return parts;
}
