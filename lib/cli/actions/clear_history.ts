import { count } from "../../base/mod.ts";
import { clearHistory } from "../../session/mod.ts";
import type { Invocation } from "../options.ts";

/** `--clear-history`: deletes this project's stored chats. */
export async function run({ context }: Invocation): Promise<number> {
  const chats = await clearHistory(context.workspace);
  context.interaction.note(
    chats === 0 ? "This project has no stored chats." : `Deleted ${count(chats, "stored chat")}.`,
  );
  return 0;
}
