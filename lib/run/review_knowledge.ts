import { paragraphs, PromptRunError } from "../base/mod.ts";
import type { Diff } from "../git/mod.ts";
import type { Prompt } from "../prompt/mod.ts";
import {
  dismissalsFor,
  dismissalsText,
  EarlierFiles,
  hasRules,
  type Knowledge,
  readKnowledge,
} from "../review/mod.ts";
import type { RunContext } from "../session/mod.ts";

/** What the project knows that bears on a review. One that is only about rules cannot do without. */
export async function knowledgeFor(
  { name, header }: Prompt,
  change: Diff,
  context: RunContext,
): Promise<Knowledge | "no rule applies"> {
  const knowledge = await readKnowledge(
    change,
    await EarlierFiles.before(change, context),
    context,
  );
  const dismissals = context.facts.dismissals = await dismissalsFor(
    change,
    context.options.acceptDismissals ?? false,
    context,
  );
  if (header.values.rules !== "required" || knowledge(change.files).rules > 0) {
    return (files) => {
      const { text, rules } = knowledge(files);
      return { text: paragraphs(text, dismissalsText(dismissals, files)), rules };
    };
  }
  if (!await hasRules(context)) {
    throw new PromptRunError("prompt", `Cannot run ${name}: the project has no rules`, {
      hint: "Write each as a markdown file in prompts/rules/.",
    });
  }
  context.interaction.note(`Nothing to do for ${name}: no rule is about these files.`);
  return "no rule applies";
}
