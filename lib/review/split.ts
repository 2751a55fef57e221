import { PromptRunError } from "../base/mod.ts";

/** A hunk or, without `starts`, lines that belong to none. */
interface Block {
  /** Where its first lines lie in the old and the new file. */
  starts?: { old: number; new: number };
  /** Where it lies in the diff, with its `@@` line. */
  from: number;
  to: number;
}

/** One file of a diff or, with no header, text between files. */
interface Section {
  header: string;
  blocks: Block[];
}

const HUNK = /^@@ -(\d{1,10})(?:,(\d{1,10}))? \+(\d{1,10})(?:,(\d{1,10}))? @@/;
const HEADER_LINE = /^(index|---|\+\+\+|(old|new|deleted)( file)? mode|rename|copy|\w*similarity) /;
const CONTINUES = "\n\\ This line goes on in the next part\n";
/** The longest `@@` line that a part of a hunk gets. */
const TITLE_CHARS = 56;
/** With less room for lines than this, a review of the parts would mean nothing. */
const LEAST_ROOM = CONTINUES.length + 16;

/** Whether a hunk's line is in the old file, and in the new. Editors strip a blank line's space. */
const inOld = (line: string): number => Number(!/^[+\\]/.test(line));
const inNew = (line: string): number => Number(!/^[-\\]/.test(line));

/** The lines of a text with their ends, each with the offset after it. */
function* linesOf(text: string): Generator<[line: string, end: number]> {
  for (let start = 0, end = 0; start < text.length; start = end) {
    end = text.indexOf("\n", start) + 1 || text.length;
    yield [text.slice(start, end), end];
  }
}

function sectionsOf(diff: string): Section[] {
  const sections: Section[] = [];
  const open = (header: string): Section => sections[sections.push({ header, blocks: [] }) - 1]!;
  let section = open("");
  let [oldLeft, newLeft] = [0, 0];
  for (const [line, to] of linesOf(diff)) {
    const block = section.blocks.at(-1);
    const isDue = (oldLeft > 0 || newLeft > 0) && /^[-+ \r\n]/.test(line);
    if (block?.starts && (isDue || line.startsWith("\\"))) {
      block.to = to;
      oldLeft -= inOld(line);
      newLeft -= inNew(line);
      continue;
    }
    const from = to - line.length;
    const [title, oldStart, oldCount = "1", newStart, newCount = "1"] = HUNK.exec(line) ?? [];
    [oldLeft, newLeft] = title ? [Number(oldCount), Number(newCount)] : [0, 0];
    if (title) {
      // An empty side is numbered by the line before it.
      const starts = {
        old: Number(oldStart) + Number(oldLeft === 0),
        new: Number(newStart) + Number(newLeft === 0),
      };
      section.blocks.push({ starts, from, to });
    } else if (line.startsWith("diff ")) section = open(line);
    else if (section.header !== "" && !block && HEADER_LINE.test(line)) section.header += line;
    else if (line.startsWith("--- ") && diff.startsWith("+++ ", to)) section = open(line);
    else if (block && !block.starts) block.to = to;
    else section.blocks.push({ from, to });
  }
  return sections;
}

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

/** Cuts a block into texts of at most `size`, each a hunk with its own line numbers. */
function piecesOfBlock(diff: string, { starts, from, to }: Block, size: number): string[] {
  const whole = diff.slice(from, to);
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
export function splitDiff(diff: string, maxChars: number): string[] {
  if (diff.length <= maxChars) return [diff];
  const parts = [""];
  const add = (text: string): void => {
    const part = parts.at(-1) ?? "";
    if (part.length + text.length <= maxChars) parts[parts.length - 1] = part + text;
    else parts.push(text);
  };
  for (const { header, blocks } of sectionsOf(diff)) {
    const whole = header + diff.slice(blocks[0]?.from ?? 0, blocks.at(-1)?.to ?? 0);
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
    blocks.flatMap((block) => piecesOfBlock(diff, block, size)).forEach((piece, index) => {
      const joins = index > 0 && (parts.at(-1) ?? "").length + piece.length <= maxChars;
      add(joins ? piece : header + piece);
    });
  }
  return parts;
}
