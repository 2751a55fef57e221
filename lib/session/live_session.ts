import type { AgentEvent, Session, SessionOptions } from "../agents/mod.ts";
import { AgentError, Deadline } from "../base/mod.ts";
import { requireTrust } from "../trust/mod.ts";
import type { Context } from "../workspace/mod.ts";
import type { Settings } from "./settings.ts";
import { commandTrustItem } from "./trust_items.ts";

const TIMEOUT_MS = 10 * 60_000;

const INSTALL = {
  gemini: "npm install -g @google/gemini-cli",
  claude: "npm install -g @anthropic-ai/claude-code",
};

function notInstalled({ agent: { kind, name }, mayFallBack }: Settings): AgentError {
  if (mayFallBack) {
    return new AgentError("missing", "Cannot find an agent: neither gemini nor claude is on PATH", {
      hint: `Install one, and start it once to sign in:\n  ${INSTALL.gemini}\n  ${INSTALL.claude}`,
    });
  }
  const hint = kind === "gemini" || kind === "claude"
    ? `Install it with "${INSTALL[kind]}", or choose another with --agent.`
    : `Check agents.${name}.command in prompt_config.json, and PATH.`;
  return new AgentError("missing", `Cannot find the program of the agent "${name}"`, { hint });
}

/** An agent's session, with a time limit on each message and its questions put to that message's user. */
export class LiveSession {
  readonly #settings: Settings;
  readonly #options: SessionOptions;
  #session: Session | undefined;
  #turn: { context: Context; deadline: Deadline } | undefined;

  constructor(settings: Settings, options: SessionOptions) {
    this.#settings = settings;
    this.#options = options;
  }

  get id(): string | undefined {
    return this.#session?.id;
  }

  get alive(): boolean {
    return this.#session?.alive ?? false;
  }

  async *send(text: string, context: Context): AsyncGenerator<AgentEvent> {
    const { agent, requested: { options, config } } = this.#settings;
    if (this.#session === undefined) {
      await requireTrust(
        context,
        [commandTrustItem(agent.name, config)].filter((item) => item !== undefined),
      );
      if (agent.locate() === undefined) throw notInstalled(this.#settings);
    }
    const hint = "Raise --timeout, or look at the connection.";
    const deadline = new Deadline(
      context.signal,
      options.timeoutMs ?? TIMEOUT_MS,
      `The agent "${agent.name}"`,
      hint,
    );
    this.#turn = { context, deadline };
    try {
      deadline.signal.throwIfAborted();
      this.#session ??= await agent.open(this.#withCallbacks(context), deadline.signal);
      yield* this.#session.send(text, deadline.signal);
    } catch (error) {
      // A Ctrl-C reaches the agent too, and its complaint must not hide the cause.
      throw deadline.signal.aborted ? deadline.signal.reason : error;
    } finally {
      deadline.clear();
    }
  }

  async close(): Promise<void> {
    await this.#session?.close();
  }

  #withCallbacks({ interaction }: Context): SessionOptions {
    const { access, requested } = this.#settings;
    const askPermission: SessionOptions["askPermission"] = async (request, signal) => {
      const turn = this.#turn;
      turn?.deadline.pause();
      try {
        return await turn?.context.interaction.askPermission?.(request, signal) ?? false;
      } finally {
        if (!signal.aborted) turn?.deadline.resume();
      }
    };
    const onStderr = (text: string): void =>
      void (text.trim() && this.#turn?.context.interaction.note(text.trimEnd()));
    return {
      ...this.#options,
      askPermission: interaction.askPermission && access !== "none" ? askPermission : undefined,
      onStderr: requested.options.verbose ? onStderr : undefined,
    };
  }
}
