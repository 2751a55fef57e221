import { AgentError, paragraphs, PromptRunError } from "../base/mod.ts";
import { runRequest } from "../entry/mod.ts";
import { isGate, splitLine } from "../prompt/mod.ts";
import {
  execute,
  executeMessage,
  refuseDeepNesting,
  type Request,
  type RunEvent,
  type RunResult,
} from "../run/mod.ts";
import { type PreparedRun, type RunOptions, SharedSession } from "../session/mod.ts";
import { builtInText, type Context, tryFindPrompt, type Turn } from "../workspace/mod.ts";
import {
  COMMANDS,
  completionsOf,
  parseSlashCommand,
  type SlashCommand,
  unknownCommand,
} from "./commands.ts";
import { ChatLog } from "./log.ts";
import { Subject } from "./subject.ts";

/** What a chat starts with. */
export interface ChatSetup {
  /** The choices of every run in it. */
  options: RunOptions;
  /** The turns of a chat to go on from. */
  turns?: readonly Turn[];
  /** The front end's own options, which no prompt may swallow. */
  optionNames?: readonly string[];
}

type Events = AsyncGenerator<RunEvent>;

/** What a line comes to: a run, or a notice from the chat itself, which may be blank. */
export type Reply = { events: Events } | { notice: string };

/** Whether the model never answered. An answer without a verdict is still an answer. */
function isUnanswered({ error, skipped }: RunResult): boolean {
  return skipped === "outage" || (error !== undefined && error.kind !== "no-verdict");
}

/** A conversation with one agent: messages, slash commands and, if a prompt began it, a verdict. */
export class Chat {
  readonly #session: SharedSession;
  readonly #setup: ChatSetup;
  readonly #subject: Subject | undefined;
  readonly #log: ChatLog;
  /** The messages that a failure kept from the model, which go with the next one. */
  #unanswered: string[] = [];
  #hasExited = false;

  private constructor(session: SharedSession, setup: ChatSetup, subject?: Subject) {
    this.#session = session;
    this.#setup = setup;
    this.#subject = subject;
    this.#log = new ChatLog(setup.turns ?? subject?.background ?? [], setup.options);
  }

  /** A free conversation. The agent starts with the first message. */
  static async open(setup: ChatSetup, context: Context): Promise<Chat> {
    const { options, turns } = setup;
    refuseDeepNesting(
      context.workspace,
      "start a session",
      "An agent probably starts a chat itself. Break that loop.",
    );
    return new Chat(await SharedSession.open(options, context, { turns }), setup);
  }

  /** A conversation that `begin` opens with a prompt. */
  static around(prepared: PreparedRun, setup: ChatSetup): Chat {
    if (setup.turns && isGate(prepared.prompt.metadata.rules)) {
      throw new PromptRunError(
        "usage",
        `Cannot resume a chat with the gate ${prepared.prompt.name}`,
        {
          hint: "No earlier chat may sway a verdict. Leave --resume out.",
        },
      );
    }
    const subject = new Subject(prepared);
    const turns = setup.turns && subject.unquoted(setup.turns);
    return new Chat(SharedSession.around(prepared, { turns }), setup, subject);
  }

  /** All that was said, oldest first. */
  get turns(): readonly Turn[] {
    return this.#log.turns;
  }

  /** Who answers. */
  get agentName(): string {
    return this.#session.agentName;
  }

  /** The id of the mode, if one is set. */
  get mode(): string | undefined {
    return this.#session.mode;
  }

  /** Whether the sentinel or `/exit` has come. */
  get isOver(): boolean {
    return this.#hasExited || (this.#subject?.endsChat ?? false);
  }

  /** What the opening prompt has come to. A free conversation has no outcome of its own. */
  get outcome(): RunResult | undefined {
    return this.#subject?.outcome;
  }

  /** Whether a blank line would send something again. */
  get hasUnanswered(): boolean {
    return this.#unanswered.length > 0 || this.#subject?.isDelivered === false;
  }

  /** Sends the opening prompt. */
  async *begin(context: Context): Events {
    const subject = this.#subject;
    if (subject === undefined) throw new TypeError("A free conversation has no opening prompt");
    await this.#log.add({ role: "user", text: subject.call }, context);
    yield* this.#deliver(context);
  }

  /** Takes a message or a slash command. A command that cannot run throws, and the chat goes on. */
  async respond(line: string, context: Context): Promise<Reply> {
    const { workspace } = context;
    const command = line.startsWith("/") ? parseSlashCommand(line) : undefined;
    if (command && tryFindPrompt(workspace, command.name)) {
      this.#refuseOptions(command);
      return { events: this.run(command, context) };
    }
    // `/etc/hosts is wrong` is a message.
    if (command === undefined || command.name.includes("/")) {
      return line.trim() || this.hasUnanswered
        ? { events: this.say(line, context) }
        : { notice: "" };
    }
    const own = COMMANDS.get(command.name);
    if (own === undefined) throw unknownCommand(command.name, workspace);
    const end = (): void => void (this.#hasExited = true);
    const parts = { session: this.#session, turns: this.#log.turns, end };
    return { notice: await own.run(command.line, parts, context) };
  }

  /** Sends a text as it is, after any that went unanswered. */
  async *say(text: string, context: Context): Events {
    if (text.trim() !== "") {
      this.#unanswered.push(text);
      await this.#log.add({ role: "user", text }, context);
    }
    yield* this.#deliver(context);
  }

  /** Runs a prompt or a workflow on the conversation so far, which its answer joins. */
  async *run(request: Request, context: Context): Events {
    const { options, optionNames } = this.#setup;
    const conversation = [...this.#log.turns];
    const call = `/${request.name} ${request.line ?? request.words?.join(" ") ?? ""}`.trim();
    await this.#log.add({ role: "user", text: call }, context);
    // Even a chat that has just begun is the conversation, and no stored one stands in for it.
    const placed = {
      ...request,
      conversation,
      optionNames,
      options: { ...options, history: false },
    };
    yield* this.#logged(runRequest(placed, context, this.#session), context);
  }

  /** Gives up on the unanswered messages, and says whether there were any. */
  dropUnanswered(): boolean {
    return this.#unanswered.splice(0).length > 0;
  }

  /** What the start of a line could become. */
  complete(typed: string, context: Context): Promise<string[]> {
    return completionsOf(typed, this.#session, context);
  }

  /** Ends the agent's process. */
  close(): Promise<void> {
    return this.#session.close();
  }

  #deliver(context: Context): Events {
    const subject = this.#subject?.isSettled ? undefined : this.#subject;
    const opening = subject?.isDelivered === false ? subject.prepared : undefined;
    const text = [...opening?.bodies ?? [], ...this.#unanswered].join("\n\n");
    const events = opening && this.#unanswered.length === 0
      ? execute(opening, context, this.#session)
      : executeMessage(text, context, this.#session, subject?.prepared);
    return this.#logged(events, context, (result, answer) => {
      const { error } = result;
      const wasStopped = error?.kind === "interrupted";
      // Some agents forget a stopped turn. It is told as history, so that it is not done after all.
      if (wasStopped && this.#unanswered.length > 0) {
        this.#session.record(this.#unanswered.join("\n\n"), answer);
      }
      const isTooLarge = error instanceof AgentError && error.reason === "too-large";
      if (wasStopped || isTooLarge || !isUnanswered(result)) this.#unanswered = [];
      if (subject && !isUnanswered(result)) subject.isDelivered = true;
      return subject?.judge(result) ?? result;
    });
  }

  /** Logs a run's answer, or as much of it as was seen. `settle` may change the result. */
  async *#logged(
    events: Events,
    context: Context,
    settle: (result: RunResult, answer: string) => RunResult = (result) => result,
  ): Events {
    let streamed = "";
    for await (const event of events) {
      if (event.type === "text") streamed += event.text;
      if (event.type !== "result") {
        yield event;
        continue;
      }
      const { result } = event;
      const text = result.error?.kind === "interrupted"
        ? paragraphs(streamed.trimEnd(), builtInText("runtime/stopped"))
        : result.text;
      if (text.trim() !== "") await this.#log.add({ role: "assistant", text }, context);
      yield { type: "result", result: settle(result, text) };
    }
  }

  /** As a variable, `--dry-run` would run for real. */
  #refuseOptions({ name, line }: SlashCommand): void {
    for (const word of splitLine(line)) {
      if (word === "--") return;
      const option = /^--([^=]+)/.exec(word)?.[1]?.replaceAll("_", "-");
      if (option === undefined || !this.#setup.optionNames?.includes(option)) continue;
      throw new PromptRunError("usage", `Cannot give "--${option}" to /${name} inside a chat`, {
        hint: `Options go on the command line. Write ${option}=VALUE for a variable, ` +
          'or put plain words after "--".',
      });
    }
  }
}
