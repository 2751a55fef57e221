import { count, paragraphs, PromptRunError } from "../base/mod.ts";
import { type Diff, type FileDiff, formatDiff, parseDiff } from "../git/mod.ts";
import { formatNumbered, sizeOf, splitDiff } from "../review/mod.ts";
import type { ResolvedOptions } from "../session/mod.ts";
import { builtInText } from "../workspace/mod.ts";
import { overBudget, type Sizeable } from "./budget.ts";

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

/** The prompt around its diff: whole or, for a gate that would be over the budget, in parts. */
export async function fitChange(
  diff: string,
  draft: Sizeable,
  { maxParts, tokenBudget }: ResolvedOptions,
): Promise<string[]> {
  const { knowledge, overhead, gate: maySplit } = draft;
  const change = draft.change ?? parseDiff(diff);
  const bodyOf = async (part: Diff): Promise<string> =>
    paragraphs(
      knowledge?.(part.files).text,
      await renderWith(draft, knowledge ? formatNumbered(part) : formatDiff(part)),
    );
  // A diff that is too large by itself is not worth rendering whole.
  const isHuge = maySplit && diff.length > tokenBudget * 4 &&
    (await renderWith(draft, "xx")) !== (await renderWith(draft, "x"));
  const whole = isHuge ? diff : knowledge ? await bodyOf(change) : await draft.render();
  const tokens = Math.ceil(((maySplit ? sizeOf(whole) : whole.length) + overhead) / 4);
  if (tokens <= tokenBudget) return [whole];
  if (!maySplit) throw overBudget(draft, tokens, tokenBudget);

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
    throw overBudget(draft, tokens, tokenBudget);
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
