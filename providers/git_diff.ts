import { count, NothingToRead } from "../lib/base/mod.ts";
import { branchRange, noBase, parseDiff, patchOf, type Range } from "../lib/git/mod.ts";
import { type Omission, select } from "../lib/review/mod.ts";
import type { Context } from "../lib/workspace/mod.ts";
import type { Provider, ProviderInput } from "./mod.ts";

const STAGED: Range = { description: "the staged change" };
const NAMES_IN_NOTE = 8;

async function findChange(
  { args, declared }: ProviderInput,
  context: Context,
): Promise<{ range: Range; patch: string }> {
  // A blank is what `--branch=$BRANCH` gives where the variable is not set.
  const [branch, base, defaultBase] = [args.branch, args.base_branch, declared.base_branch]
    .map((name) => name?.trim() || undefined);
  const named = branch !== undefined || base !== undefined;
  if (!named) {
    const patch = await patchOf(STAGED, context);
    if (patch !== "" || !Object.hasOwn(declared, "base_branch")) return { range: STAGED, patch };
  }
  const range = await branchRange({ branch, base, defaultBase }, context);
  if (range === undefined) {
    if (named) throw noBase(branch ?? "HEAD");
    context.interaction.warn(
      "No base branch was found, so no commit was read. Name it with --base_branch.",
    );
    return { range: STAGED, patch: "" };
  }
  const patch = await patchOf(range, context);
  if (patch === "") await range.confirmEmpty();
  return { range, patch };
}

/** Quotes an unusual name, so that it cannot pass for more lines of the diff. */
function describe([path, reason]: [string, Omission]): string {
  return `${/[\p{Cc}"]/u.test(path) ? JSON.stringify(path) : path} (${reason})`;
}

/** Gives `diff`: the staged change, or the change since the merge base with a branch. */
export const provider: Provider = async (input, context) => {
  const { workspace, interaction } = context;
  if (workspace.gitRoot === undefined && !workspace.env.GIT_DIR) {
    throw new NothingToRead(
      "There is no git repository here",
      'Run this inside one, or give the change as --diff="$(cat change.patch)".',
    );
  }
  const { range, patch } = await findChange(input, context);
  const { lead, files } = parseDiff(patch);
  const size = patch === "" ? "empty" : count(new Set(files.map((f) => f.path)).size, "file");
  interaction.note(`Diff of ${range.description}: ${size}`);
  const { shown, omitted } = await select(files, range, context.config, context);
  if (omitted.size > 0) {
    const names = [...omitted].map(describe);
    const more = names.length - NAMES_IN_NOTE;
    const listed = names.slice(0, NAMES_IN_NOTE).join(", ");
    interaction.note(`Left out of the diff: ${listed}${more > 0 ? ` and ${more} more` : ""}`);
    lead.unshift({ text: `Changed too, but left out of this diff:\n  ${names.join("\n  ")}\n\n` });
  }
  return { values: {}, change: { lead, files: shown }, consumed: ["branch", "base_branch"] };
};
