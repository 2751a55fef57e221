import { count, estimateTokens, paragraphs, PromptRunError, textOf } from "../base/mod.ts";
import { type Diff, parseDiff } from "../git/mod.ts";
import type { Variables } from "../prompt/mod.ts";
import { splitDiff } from "../review/mod.ts";
import type { ResolvedOptions } from "../session/mod.ts";
import { builtInText } from "../workspace/mod.ts";

/** Below this, a part would hold too little of the change to judge. */
const SMALLEST_PART_CHARACTERS = 200;

/** A prompt that is over its budget. */
export interface Oversized {
  name: string;
  gate: boolean;
  tokens: number;
  budget: number;
  variables: Variables;
  change?: Diff;
  /** The characters that go with every part: the wrapper and the system prompt. */
  overhead: number;
  /** Renders the prompt with `variables` as they are then. */
  renderAgain(): Promise<string>;
}

async function renderWith({ variables, renderAgain }: Oversized, diff: string): Promise<string> {
  const whole = variables.get("diff") ?? { value: "", source: "blank" };
  variables.set("diff", { ...whole, value: diff });
  try {
    return await renderAgain();
  } finally {
    variables.set("diff", whole);
  }
}

function refusal({ name, tokens, budget, variables }: Oversized): PromptRunError {
  const largest = [...variables].map(([key, { value }]) => ({
    key,
    size: estimateTokens(textOf(value)),
  }))
    .filter(({ size }) => size * 100 >= tokens).sort((a, b) => b.size - a.size).slice(0, 3)
    .map(({ key, size }) => `${key} (${count(size, "token")})`).join(", ");
  return new PromptRunError(
    "context",
    `Cannot send ${name}: it takes about ${count(tokens, "token")}, over the budget of ${
      count(budget, "token")
    }`,
    {
      hint: `${
        largest && `The largest variables are ${largest}. `
      }Send less, or raise --token-budget.`,
    },
  );
}

/** Splits a gate's diff over several prompts, and refuses anything else. Nothing is ever cut. */
export async function splitToFit(
  prompt: Oversized,
  { maxParts }: ResolvedOptions,
): Promise<string[]> {
  const diff = prompt.variables.get("diff")?.value;
  if (!prompt.gate || typeof diff !== "string") throw refusal(prompt);
  const withOne = (await renderWith(prompt, "x")).length;
  const copies = (await renderWith(prompt, "xx")).length - withOne;
  const lead = (part: number, parts: number): string =>
    builtInText("runtime/part", { part, parts });
  const fixed = prompt.overhead + withOne + lead(99_999, 99_999).length + 2;
  const room = Math.floor((prompt.budget * 4 - fixed) / copies);
  if (copies < 1 || room < SMALLEST_PART_CHARACTERS) throw refusal(prompt);
  const parts = splitDiff(prompt.change ?? parseDiff(diff), room);
  if (parts.length > maxParts) {
    throw new PromptRunError(
      "context",
      `Cannot review the change: it needs ${
        count(parts.length, "part")
      }, and the most is ${maxParts}`,
      {
        hint:
          `Raise that with --max-parts ${parts.length}, raise --token-budget, or make a smaller change.`,
      },
    );
  }
  const bodies = [];
  for (const [index, part] of parts.entries()) {
    bodies.push(paragraphs(lead(index + 1, parts.length), await renderWith(prompt, part)));
  }
  return bodies;
}
