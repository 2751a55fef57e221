import { count } from "../lib/base/mod.ts";
import type { FileDiff } from "../lib/git/mod.ts";
import { filesWithin, findChange, select } from "../lib/review/mod.ts";
import { builtInText, type Context } from "../lib/workspace/mod.ts";
import type { Provider } from "./mod.ts";

const NAMES_IN_NOTE = 8;

/** Quotes an unusual name, so that it cannot pass for more lines of the diff. */
function quoted(path: string): string {
  return /[\p{Cc}"]/u.test(path) ? JSON.stringify(path) : path;
}

function listed(names: readonly string[]): string {
  const more = names.length - NAMES_IN_NOTE;
  return `${names.slice(0, NAMES_IN_NOTE).join(", ")}${more > 0 ? ` and ${more} more` : ""}`;
}

/** The files, each with a line for the model above it if some of its bytes were lost. */
function withEncodingNotes(files: FileDiff[], { interaction }: Context): FileDiff[] {
  const garbled = new Set(
    files.filter(({ hunks }) => hunks.some(({ text }) => text.includes("\uFFFD"))),
  );
  if (garbled.size === 0) return files;
  const names = listed([...garbled].map(({ path }) => quoted(path)));
  interaction.note(`The model sees \uFFFD for each byte that is not UTF-8 in: ${names}`);
  const note = `${builtInText("runtime/not-utf8")}\n`;
  return files.map((file) => garbled.has(file) ? { ...file, header: note + file.header } : file);
}

/** Gives `diff`: the staged change, a branch's, or the one that the run names. */
export const provider: Provider = async (
  { args, declared, gate, review, change: chosen },
  context,
) => {
  const { interaction, options, config } = context;
  // A blank is what `--branch=$BRANCH` gives where the variable is not set.
  const [branch, base, defaultBase] = [args.branch, args.base_branch, declared.base_branch]
    .map((name) => name?.trim() || undefined);
  const isForBranch = Object.hasOwn(declared, "base_branch");
  const change = await findChange(
    { ...chosen, branch, base, defaultBase, isForBranch, gate },
    context,
    options.gate ?? false,
  );
  const { range } = change;
  const files = chosen?.paths ? await filesWithin(chosen.paths, change, context) : change.files;
  if (range) {
    const size = files.length === 0
      ? "empty"
      : count(new Set(files.map((f) => f.path)).size, "file");
    const outside = change.files.length - files.length;
    interaction.note(
      `Diff of ${range.description}: ${size}${
        outside > 0 ? `, and ${outside} outside --paths` : ""
      }`,
    );
  }
  const consumed = ["branch", "base_branch"];
  const { shown, omitted, needsNoReview } = await select(files, change, config, context);
  if (review && needsNoReview) {
    interaction.note(
      `No model is asked: review.skip covers ${listed(files.map(({ path }) => quoted(path)))}`,
    );
    return { values: {}, change: { lead: [], files: [], range }, consumed };
  }
  const lead = files.length > 0 || change.files.length === 0 ? change.lead : [];
  if (omitted.size > 0) {
    const names = [...omitted].map(([path, reason]) => `${quoted(path)} (${reason})`);
    interaction.note(`Left out of the diff: ${listed(names)}`);
    lead.unshift({ text: `${builtInText("runtime/left-out")}\n  ${names.join("\n  ")}\n\n` });
  }
  return {
    values: {},
    change: { lead, files: withEncodingNotes(shown, context), range },
    consumed,
  };
};
