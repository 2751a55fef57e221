import { count, PromptRunError } from "../../base/mod.ts";
import { Chat, type ChatSetup } from "../../chat/mod.ts";
import { execute, prepare, type Request } from "../../run/mod.ts";
import { withoutSecrets } from "../../secrets/mod.ts";
import { clearHistory, describeChat, lastChat } from "../../session/mod.ts";
import type { PromptLocation, Turn } from "../../workspace/mod.ts";
import { hasTerminal } from "../interaction.ts";
import type { Invocation } from "../options.ts";
import { exitCodeOf } from "../output/exit_code.ts";
import { sayError } from "../output/messages.ts";
import { present } from "../output/presenter.ts";
import { FIRM_OPTION_NAMES } from "../parse.ts";
import { readInput } from "../stdin.ts";
import { chatFromPipe, chatOnTerminal, type ChatStart } from "../terminal/chat_loop.ts";
import { openTerminal } from "../terminal/terminal.ts";

/** `--chat` with no prompt: a free conversation. The text of `--stdin` is its first message. */
export async function chat(invocation: Invocation): Promise<number> {
  const { options, runOptions, context } = invocation;
  for (const name of ["dry-run", "gate"] as const) {
    if (!options[name]) continue;
    throw new PromptRunError("usage", `Cannot use --${name} without a prompt`, {
      hint: `Name a prompt, or leave --${name} out for a free conversation.`,
    });
  }
  const chat = await Chat.open(await setupOf(invocation), context);
  const input = options.stdin === undefined ? "" : await readInput(options.stdin, context);
  const first = withoutSecrets(input, "stdin", { ...context, options: runOptions });
  const opening: ChatStart["opening"] = first.trim() ? (own) => chat.say(first, own) : undefined;
  return await converse({ chat, opening }, invocation);
}

/** Runs a prompt, and goes on as a chat that its sentinels judge. A workflow opens a free one. */
export async function chatAbout(
  request: Request,
  location: PromptLocation,
  invocation: Invocation,
): Promise<number> {
  const { context } = invocation;
  if (location.kind === "workflow") {
    const chat = await Chat.open(await setupOf(invocation), context);
    return await converse({ chat, opening: (own) => chat.run(request, own) }, invocation);
  }
  const prepared = await prepare(request, context, location);
  if (prepared.skipped) {
    return exitCodeOf(await present(execute(prepared, context), invocation), invocation);
  }
  const chat = Chat.around(prepared, await setupOf(invocation));
  return await converse({ chat, opening: (own) => chat.begin(own) }, invocation);
}

async function setupOf(invocation: Invocation): Promise<ChatSetup> {
  const turns = invocation.options.resume ? await storedTurns(invocation) : undefined;
  return { options: invocation.runOptions, turns, optionNames: FIRM_OPTION_NAMES };
}

async function storedTurns({ options, context }: Invocation): Promise<Turn[]> {
  if (options["no-history"]) {
    throw new PromptRunError("usage", "Cannot use --resume with --no-history", {
      hint: "Leave one of them out.",
    });
  }
  const stored = await lastChat(context);
  if (stored === undefined) {
    throw new PromptRunError("usage", "Cannot resume: this project has no stored chat", {
      hint: "Leave --resume out to start one.",
    });
  }
  context.interaction.note(`Going on from this project's last chat (${describeChat(stored)}).`);
  return stored.turns;
}

async function converse(start: ChatStart, invocation: Invocation): Promise<number> {
  const { chat, opening } = start;
  const { options, context: { workspace, interaction } } = invocation;
  // The replies come from stdin, unless the prompt has had all of that.
  const usesStdin = options.chat && options.stdin !== "-";
  const isAtTerminal = usesStdin ? Deno.stdin.isTerminal() : hasTerminal();
  const terminal = isAtTerminal ? openTerminal(workspace.env) : undefined;
  if (terminal && !opening) {
    interaction.note(`Chatting with ${chat.agentName}. /help lists the commands; Ctrl-D ends.`);
  }
  try {
    const result = terminal
      ? await chatOnTerminal(start, terminal, invocation)
      : await chatFromPipe(start, usesStdin ? Deno.stdin.readable : undefined, invocation);
    if (result === undefined) return 0;
    if (result === chat.outcome && result.error?.kind === "no-verdict") {
      sayError(result.error, workspace);
    }
    return exitCodeOf(result, invocation);
  } finally {
    await chat.close();
  }
}

/** `--clear-history`: deletes this project's stored chats. */
export async function clearChats({ context }: Invocation): Promise<number> {
  const chats = await clearHistory(context.workspace);
  context.interaction.note(
    chats === 0 ? "This project has no stored chats." : `Deleted ${count(chats, "stored chat")}.`,
  );
  return 0;
}
