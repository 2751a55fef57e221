/** `/name args`, as typed in a conversation. */
export interface SlashCommand {
  /** The name, without its slash. */
  name: string;
  /** All that follows it, trimmed. It may span lines. */
  line: string;
}

const COMMAND = /^\s*\/([\p{L}\p{N}_][\p{L}\p{M}\p{N}_.:/-]*)(?:\s|$)/u;

/**
 * Reads a message as a command. This is about form alone: `/etc/hosts is wrong` has it too, so the
 * caller decides what an unknown name means. The name is never a path that leaves its folder.
 */
export function parseSlashCommand(line: string): SlashCommand | undefined {
  const [whole, name] = COMMAND.exec(line) ?? [];
  if (whole === undefined || name === undefined) return undefined;
  if (name.split(/[:/]/).some((part) => /^\.*$/.test(part))) return undefined;
  return { name, line: line.slice(whole.length).trim() };
}
