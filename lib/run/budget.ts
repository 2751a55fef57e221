import { count, estimateTokens, paragraphs, PromptRunError, textOf } from "../base/mod.ts";
import { type Diff, type FileDiff, formatDiff, parseDiff } from "../git/mod.ts";
import type { Variables } from "../prompt/mod.ts";
import { formatNumbered, type Knowledge, sizeOf, splitDiff } from "../review/mod.ts";
import type { ResolvedOptions } from "../session/mod.ts";
import { builtInText } from "../workspace/mod.ts";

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

/** Below this, a part would hold too little of the change to judge. */
const SMALLEST_PART = 200;

async function renderWith({ variables, render }: Sizeable, diff: string): Promise<string> {
  const whole = variables.get("diff") ?? { value: "", source: "blank" };
  variables.set("diff", { ...whole, value: diff });
  try {
    return await render();
  } finally {
    variables.set("diff", whole);
  }
}

function refusal(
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
export async function renderToFit(
  draft: Sizeable,
  { maxParts, tokenBudget }: ResolvedOptions,
): Promise<string[]> {
  const { knowledge, variables, overhead } = draft;
  const diff = variables.get("diff")?.value;
  const change = typeof diff === "string" && (draft.gate || knowledge)
    ? draft.change ?? parseDiff(diff)
    : undefined;
  const bodyOf = async (part: Diff): Promise<string> =>
    paragraphs(
      knowledge?.(part.files).text,
      await renderWith(draft, knowledge ? formatNumbered(part) : formatDiff(part)),
    );
  const maySplit = change !== undefined && draft.gate;
  // A diff that is too large by itself is not worth rendering whole.
  const isHuge = maySplit && String(diff).length > tokenBudget * 4 &&
    (await renderWith(draft, "xx")) !== (await renderWith(draft, "x"));
  const whole = isHuge
    ? String(diff)
    : change && knowledge
    ? await bodyOf(change)
    : await draft.render();
  const tokens = Math.ceil(((maySplit ? sizeOf(whole) : whole.length) + overhead) / 4);
  if (tokens <= tokenBudget) return [whole];
  if (!maySplit) throw refusal(draft, tokens, tokenBudget);

  const withOne = sizeOf(await renderWith(draft, "x"));
  const copies = sizeOf(await renderWith(draft, "xx")) - withOne;
  const lead = builtInText("runtime/part");
  const roomFor = (files: readonly FileDiff[]): number =>
    Math.floor(
      (tokenBudget * 4 - overhead - withOne - lead.length - 4 -
        sizeOf(
          files.length > 0 || change.files.length === 0 ? knowledge?.(files).text ?? "" : "",
        )) / copies,
    );
  if (copies < 1 || roomFor(change.files.slice(0, 1)) < SMALLEST_PART) {
    throw refusal(draft, tokens, tokenBudget);
  }
  const parts = splitDiff(change, { roomFor, numbered: knowledge !== undefined, maxParts });
  if (parts.length > maxParts) {
    const needs = `it needs ${count(parts.length, "part")}, and the most is ${maxParts}`;
    throw new PromptRunError("context", `Cannot review the change: ${needs}`, {
      hint:
        `Raise that with --max-parts ${parts.length}, raise --token-budget, or make a smaller change.`,
    });
  }
  const bodies = [];
  for (const part of parts) {
    const isPreamble = part.files.length === 0 && change.files.length > 0;
    bodies.push(
      paragraphs(lead, isPreamble ? await renderWith(draft, formatDiff(part)) : await bodyOf(part)),
    );
  }
  return bodies;
}
