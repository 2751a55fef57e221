import type { SharedSession } from "../session/mod.ts";
import { type Context, tryFindPrompt } from "../workspace/mod.ts";
import { commandNames } from "./commands.ts";
import { parseSlashCommand } from "./slash.ts";

/** What a half-typed command could become: a name, a mode, an argument or one of its choices. */
export async function completionsOf(
  typed: string,
  session: SharedSession,
  context: Context,
): Promise<string[]> {
  if (/^\/\S*$/.test(typed)) return commandNames(context.workspace).map((name) => `/${name} `);
  const name = parseSlashCommand(typed)?.name;
  if (name === undefined) return [];
  const location = tryFindPrompt(context.workspace, name);
  if (location === undefined) {
    const modes = name === "mode" ? await session.availableModes(context) : [];
    return modes.map(({ id }) => `/mode ${id}`);
  }
  const { args } = await (await import("../prompt/mod.ts")).summarize(location);
  const lead = typed.slice(0, typed.lastIndexOf(" ") + 1);
  return args.flatMap(({ name, choices = [] }) =>
    typed.startsWith(`${name}=`, lead.length)
      ? choices.map((choice) => `${lead}${name}=${/\s/.test(choice) ? `"${choice}"` : choice} `)
      : [`${lead}${name}=`]
  );
}
