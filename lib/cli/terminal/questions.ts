import { count, InterruptedError, isRecord, PromptRunError } from "../../base/mod.ts";
import { describeTrustItems } from "../../trust/mod.ts";
import type {
  ArgumentQuestion,
  Interaction,
  PermissionRequest,
  Workspace,
} from "../../workspace/mod.ts";
import { printable } from "./characters.ts";
import { openTerminal, type Terminal } from "./terminal.ts";

/** The questions that a run can put to its user. */
export type Questions = Required<
  Pick<Interaction, "askArgument" | "askTrust" | "askPermission" | "waitForUser">
>;

/** How much of a file's new text a permission question shows. A command is always shown whole. */
const PREVIEW = { lines: 12, characters: 1200 };

/** Asks on the controlling terminal, whatever stdin is, one question at a time. */
export function terminalQuestions(
  workspace: Workspace,
  terminal: Terminal | undefined = openTerminal(workspace.env),
): Questions {
  if (terminal === undefined) {
    throw new PromptRunError("usage", "Cannot ask a question: there is no terminal");
  }
  const confirm = (text: string, prompt: string, signal: AbortSignal): Promise<boolean> =>
    terminal.question({ signal, fresh: true }, (own) => askYesOrNo(terminal, text, prompt, own));
  return {
    askArgument: (question, signal) =>
      terminal.question({ signal, fresh: false }, (own) => askArgument(terminal, question, own)),
    askTrust: (items, signal) =>
      confirm(
        `This project asks to do this:\n${describeTrustItems(workspace, items)}`,
        "Trust it, until it changes?",
        signal,
      ),
    askPermission: (request, signal) => confirm(describeCall(request), "Allow it?", signal),
    waitForUser: (message, signal) =>
      terminal.question({ signal, fresh: true }, async (own) => {
        if (message !== "") terminal.say(printable(message));
        await readReply(terminal, "Press Enter to go on. ", [], own);
      }),
  };
}

/** Ctrl-D gives up, as Ctrl-C does. */
async function readReply(
  terminal: Terminal,
  prompt: string,
  choices: readonly string[],
  signal: AbortSignal,
): Promise<string> {
  const reply = await terminal.readLine({ prompt, complete: () => choices }, signal);
  if (reply === undefined) throw new InterruptedError();
  return reply.trim();
}

async function askArgument(
  terminal: Terminal,
  { name, description, default: fallback, choices = [] }: ArgumentQuestion,
  signal: AbortSignal,
): Promise<string> {
  const allowed = printable(`One of: ${choices.join(", ")}`);
  if (description) terminal.say(printable(description.trim()));
  if (choices.length > 0) terminal.say(allowed);
  const prompt = fallback ? `${name} [${fallback}]: ` : `${name}: `;
  while (true) {
    const reply = await readReply(terminal, prompt, choices, signal);
    if (reply === "" || choices.length === 0 || choices.includes(reply)) return reply;
    const [meant, ...others] = choices.filter((one) => one.toLowerCase() === reply.toLowerCase());
    if (meant !== undefined && others.length === 0) return meant;
    terminal.say(allowed);
  }
}

async function askYesOrNo(
  terminal: Terminal,
  text: string,
  question: string,
  signal: AbortSignal,
): Promise<boolean> {
  terminal.say(printable(text));
  while (true) {
    const reply = (await terminal.readLine({ prompt: `${question} [y/N] ` }, signal) ?? "").trim();
    if (/^y(es)?$/i.test(reply)) return true;
    if (/^(no?)?$/i.test(reply)) return false;
    terminal.say("Answer y or n.");
  }
}

/** The title may be cut short, so each argument that it does not hold in full is listed. */
function describeCall({ title, kind, input }: PermissionRequest): string {
  const fields = isRecord(input) ? Object.entries(input) : [["input", input] as const];
  const details = fields.flatMap(([name, value]) => {
    const text = typeof value === "string" ? value : JSON.stringify(value ?? undefined) ?? "";
    if (title.includes(text)) return [];
    return [`${name}: ${kind === "edit" ? preview(text) : text}`];
  });
  // Indented, so that the model's text cannot pass for a question of ours.
  return [`The agent asks for permission: ${title}`, ...details]
    .map((line) => line.trimEnd().replaceAll("\n", "\n    ")).join("\n  ");
}

function preview(text: string): string {
  const start = text.slice(0, PREVIEW.characters).split("\n", PREVIEW.lines).join("\n");
  const rest = text.trimEnd().length - start.length;
  return rest > 0 ? `${start}\n(and ${count(rest, "more character")})` : start;
}
