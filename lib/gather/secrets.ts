import type { RunOptions } from "../session/mod.ts";
import type { Context } from "../workspace/mod.ts";

/** The text with its secrets replaced, unless the run says not to. `place` names it in the note. */
export async function withoutSecrets(
  text: string,
  place: string,
  options: RunOptions | undefined,
  { interaction }: Context,
): Promise<string> {
  if (options?.redact === false || text === "") return text;
  const { redact, redactionNote } = await import("./redact.ts");
  const redacted = redact(text);
  if (redacted.count > 0) interaction.note(redactionNote(redacted.count, place));
  return redacted.text;
}
