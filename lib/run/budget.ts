import { count, estimateTokens, PromptRunError, textOf } from "../base/mod.ts";
import type { Diff } from "../git/mod.ts";
import type { Variables } from "../prompt/mod.ts";
import type { Knowledge } from "../review/mod.ts";
import type { ResolvedOptions } from "../session/mod.ts";

/** A prompt that is ready to render, and its budget. */
export interface Sizeable {
  name: string;
  /** Its diff may be split, with a verdict for each part. */
  gate: boolean;
  variables: Variables;
  change?: Diff;
  /** Set for a review, whose lines are numbered too. */
  knowledge?: Knowledge;
  /** The characters that go with every part: the wrapper and the system prompt. */
  overhead: number;
  /** Renders the prompt with `variables` as they are then. */
  render(): Promise<string>;
}

/** The error for a prompt that is over the budget. */
export function overBudget(
  { name, variables, knowledge, change }: Sizeable,
  tokens: number,
  budget: number,
): PromptRunError {
  const texts = [...variables].map(([key, { value }]) => [key, textOf(value)] as const);
  const largest = [
    ...texts,
    ["the rules and memory files", knowledge?.(change?.files ?? []).text ?? ""] as const,
  ]
    .map(([key, text]) => ({ key, size: estimateTokens(text) }))
    .filter(({ size }) => size * 100 >= tokens).sort((a, b) => b.size - a.size).slice(0, 3)
    .map(({ key, size }) => `${key} (${count(size, "token")})`).join(", ");
  const sizes = `about ${count(tokens, "token")}, over the budget of ${count(budget, "token")}`;
  return new PromptRunError("context", `Cannot send ${name}: it takes ${sizes}`, {
    hint: `${
      largest && `The largest variables are ${largest}. `
    }Send less, or raise --token-budget.`,
  });
}

/** The prompt's text or, for a gate's diff that is too large, one for each part. Nothing is cut. */
export async function renderToFit(draft: Sizeable, options: ResolvedOptions): Promise<string[]> {
  const diff = draft.variables.get("diff")?.value;
  if (typeof diff === "string" && (draft.gate || draft.knowledge)) {
    return await (await import("./fit_change.ts")).fitChange(diff, draft, options);
  }
  const whole = await draft.render();
  const tokens = Math.ceil((whole.length + draft.overhead) / 4);
  if (tokens > options.tokenBudget) throw overBudget(draft, tokens, options.tokenBudget);
  return [whole];
}
