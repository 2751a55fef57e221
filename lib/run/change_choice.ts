// How a call names the change that a prompt is about: by options, variables or a pipe.

import { PromptRunError, splitGlobs } from "../base/mod.ts";
import { ciBranches, startsAsDiff } from "../git/mod.ts";
import {
  type Given,
  type KnownNames,
  type Piece,
  type Prompt,
  takesWords,
  toBoolean,
  variableKey,
} from "../prompt/mod.ts";
import type { ChangeChoice } from "../review/mod.ts";
import type { RunContext } from "../session/mod.ts";
import type { Context } from "../workspace/mod.ts";
import type { Request } from "./request.ts";

/** A call of a prompt, read. */
interface Call {
  prompt: Prompt;
  pieces: readonly Piece[];
  known: KnownNames;
  given: Given;
  piped: string | undefined;
}

/** The change that a call names, and what it used up to do so. */
export interface ChosenChange {
  change?: ChangeChoice;
  consumed: string[];
  takesPipe: boolean;
}

const CHOICES = ["commit", "range", "unstaged", "paths"];
const HOW_TO_CHOOSE =
  "Name a change with --commit=REV, --range=A..B, --base_branch=NAME, --unstaged or --paths=GLOB.";

/** A word that went to the model as text would leave another change reviewed than the one meant. */
function refuseStrays(
  { prompt: { name, file }, pieces, known, given }: Call,
  consumed: readonly string[],
): void {
  const isPlaced = (key: string): boolean =>
    known.has(key) || [...consumed, "previous_chat", "transcript"].includes(key);
  const word = takesWords(pieces)
    ? undefined
    : given.words.find(({ plain, sets, typed, unknownFlag }) =>
      plain && (sets
        ? unknownFlag && !isPlaced(sets.key)
        : !(typed[0] === "--unstaged" && consumed.includes("unstaged")))
    )?.typed.join(" ");
  const stray = word ??
    (file.origin === "built-in"
      ? [...given.values.keys()].find((key) => !isPlaced(key))
      : undefined);
  if (stray === undefined) return;
  throw new PromptRunError("usage", `Cannot use "${stray}" with ${name}`, { hint: HOW_TO_CHOOSE });
}

/** The choices that a review got as variables, as in a chat, over MCP or from a workflow. */
function choiceInWords({ known, given: { values, words } }: Call): ChangeChoice {
  const [commit, range, unstaged, paths] = CHOICES.map((key) =>
    known.has(key) ? undefined : values.get(key)
  );
  const isUnstaged = toBoolean(unstaged) ||
    words.some(({ unknownFlag, sets }) => unknownFlag === "unstaged" && !sets);
  return {
    ...commit !== undefined && { commit },
    ...range !== undefined && { range },
    ...isUnstaged && { unstaged: true },
    ...paths !== undefined && { paths: splitGlobs(paths) },
  };
}

/** Whether the pipe is the diff. A pull request's description must never stand in for its change. */
function pipeIsDiff({ prompt, known, piped }: Call, request: Request, context: Context): boolean {
  if (piped === undefined) return false;
  const { review } = prompt.metadata.rules;
  if (!known.has("previous_chat")) {
    return startsAsDiff(piped) || (!!review && !!request.piped && !/\S/.test(piped));
  }
  if (!review || !startsAsDiff(piped)) return false;
  if (request.piped && !ciBranches(context.workspace).isPullRequest) return true;
  context.interaction.warn(
    "The input looks like a diff, and is used as the description. To review it, use --diff-file -.",
  );
  return false;
}

/** Works out what `git_diff` is to read. What names a change for a prompt without it is an error. */
export function chooseChange(call: Call, request: Request, context: RunContext): ChosenChange {
  const { prompt: { name, metadata }, given, piped } = call;
  const { sides: _sides, ...named } = context.options.change ?? {};
  if (!metadata.providers.map(variableKey).includes("git_diff")) {
    if (request.step || Object.values(named).every((value) => value === undefined)) {
      return { consumed: [], takesPipe: false };
    }
    throw new PromptRunError("usage", `Cannot name a change for ${name}: it reads none`, {
      hint: 'Add "context_providers: [git_diff]" to its metadata.',
    });
  }
  const inWords = metadata.rules.review ? choiceInWords(call) : {};
  const consumed = metadata.rules.review
    ? CHOICES.filter((key) => key in inWords || (!call.known.has(key) && given.values.has(key)))
    : [];
  if (metadata.rules.review) refuseStrays(call, consumed);
  for (const word of given.words) {
    word.plain &&= !consumed.includes(word.sets?.key ?? word.unknownFlag ?? "");
  }
  const written = given.values.get("diff");
  if (written !== undefined && named.diff !== undefined) {
    throw new PromptRunError("usage", "Cannot use --diff with --diff-file", {
      hint: "Name one change.",
    });
  }
  const takesPipe = written === undefined && named.diff === undefined &&
    pipeIsDiff(call, request, context);
  const diff = named.diff ?? written ?? (takesPipe ? piped : undefined);
  return { change: { ...context.options.change, ...inWords, diff }, consumed, takesPipe };
}
