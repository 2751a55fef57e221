/** One remark of a review. */
export interface Finding {
  /** The file, as the model wrote it. */
  path: string;
  /** The line, counted from 1. */
  line: number;
  /** The model's word for how bad it is, in lower case. */
  severity: string;
  /** What is wrong. */
  message: string;
}

const LIST_MARK = /^(?:[-*+•>]|\d{1,3}[.)])\s+/;
const FINDING = new RegExp(
  String.raw`^[*\x60]{0,3}(?<path>[^:*\x60]{1,500})[*\x60]{0,3}` +
    String.raw`:(?<line>\d{1,9})(?:[-–:]\d{1,9})?[*\x60]{0,3}:[*\x60 ]{0,6}` +
    String.raw`(?<severity>[A-Za-z]{2,12})[*\x60]{0,3}:\*{0,2} ?(?<message>.+)$`,
  "s",
);

/** The `path:line: severity: message` lines of an answer, in whatever markdown they are dressed. */
export function findingsIn(text: string): Finding[] {
  return text.split(/\r?\n|\r/).flatMap((written) => {
    let bare = written.trim().replace(LIST_MARK, "");
    bare = /^`([^`]+)`$/.exec(bare)?.[1] ?? /^\*\*([^*]+)\*\*$/.exec(bare)?.[1] ?? bare;
    const { path, line, severity, message } = FINDING.exec(bare)?.groups ?? {};
    if (!path || !severity || !message) return [];
    return [{
      path: path.replace(/^\.\//, ""),
      line: Math.max(1, Number(line)),
      severity: severity.toLowerCase(),
      message: message.trim(),
    }];
  });
}
