/** Characters that a runner's comparison may pass over. */
const UNSEEN = String.raw`[\p{Cc}\p{Cf}\p{M}]*`;
const LEADING_COMMAND = new RegExp(String.raw`^([\s\p{Cc}\p{Cf}\p{M}]*:)(?=${UNSEEN}:)`, "u");
const OLD_COMMAND = new RegExp(String.raw`#(?=${UNSEEN}#${UNSEEN}\[)`, "gu");

/**
 * Breaks up what GitHub's runner would obey in a job's output: `::` at the start of a line, and
 * `##[` anywhere. Other text is unchanged.
 */
export function withoutWorkflowCommands(text: string): string {
  return text.replace(
    /[^\r\n]+/g,
    (line) => line.replace(LEADING_COMMAND, "$1 ").replace(OLD_COMMAND, "# "),
  );
}
