import type { Interaction } from "./context.ts";

/** The same interaction, for several runs that meet the same circumstances: each is told once. */
export function withoutRepeats(interaction: Interaction): Interaction {
  const said = new Set<string>();
  const once = (say: (message: string) => void) => (message: string): void => {
    if (!said.has(message)) say.call(interaction, message);
    said.add(message);
  };
  return { ...interaction, note: once(interaction.note), warn: once(interaction.warn) };
}
