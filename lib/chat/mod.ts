export { Chat, type ChatSetup } from "./chat.ts";
export { parseSlashCommand, type SlashCommand } from "./commands.ts";
export { ChatLog } from "./log.ts";
