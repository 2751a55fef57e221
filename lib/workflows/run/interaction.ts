import type { Interaction } from "../../workspace/mod.ts";

/** The same interaction, in which the branches of a fork wait their turn to ask a question. */
export function oneQuestionAtATime(interaction: Interaction): Interaction {
  let last: Promise<unknown> = Promise.resolve();
  const queued = <Subject, Reply>(
    ask?: (subject: Subject, signal: AbortSignal) => Promise<Reply>,
  ) =>
    ask && ((subject: Subject, signal: AbortSignal): Promise<Reply> => {
      const reply = last.then(() => {
        signal.throwIfAborted();
        return ask.call(interaction, subject, signal);
      });
      last = reply.catch(() => {});
      return reply;
    });
  return {
    note: (message) => interaction.note(message),
    warn: (message) => interaction.warn(message),
    askArgument: queued(interaction.askArgument),
    askTrust: queued(interaction.askTrust),
    askPermission: queued(interaction.askPermission),
    waitForUser: queued(interaction.waitForUser),
  };
}
