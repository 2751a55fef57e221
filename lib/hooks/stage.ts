// One call of a git hook: what git says, as runs of the pipeline.

import { resolve } from "@std/path";
import { anyGlob, definedIn, paragraphs, parseDuration, PromptRunError } from "../base/mod.ts";
import { runRequest } from "../entry/mod.ts";
import { defaultRefOf, patchOf, pushedRanges, type Range, tryGit } from "../git/mod.ts";
import { loadPrompt, variableKey } from "../prompt/mod.ts";
import { managersRange, unwrapped } from "../review/mod.ts";
import { type Ended, inPool, type Request, type RunEvent, succeeded } from "../run/mod.ts";
import { withoutSecrets } from "../secrets/mod.ts";
import type { RunOptions } from "../session/mod.ts";
import {
  type Context,
  findPromptOrFile,
  type HookStage,
  oneQuestionAtATime,
  type Workspace,
} from "../workspace/mod.ts";
import { configuredHooks, type Hook, isSkipped } from "./entries.ts";
import { type Judge, judgesFor } from "./judges.ts";
import { readMessage, writeDraft } from "./message.ts";

/** What git, or a hook manager, gave the hook. */
export interface StageCall {
  stage: HookStage;
  args: readonly string[];
  /** The refs of a push. */
  readInput(): Promise<string>;
  /** Hooks to run in place of the config's. */
  named?: readonly Hook[];
  /** They beat each entry's own. */
  options: RunOptions;
}

/** A change to judge, and the commit that it stands on. With no range, the prompt finds the change. */
interface Subject {
  range?: Range;
  base?: string;
  variables?: Record<string, string>;
}

const HOOK_TIMEOUT_MS = 90_000;
const AT_ONCE = 6;

function messageFile({ stage, args: [file] }: StageCall, { workspace }: Context): string {
  if (file !== undefined) return resolve(workspace.cwd, file);
  throw new PromptRunError("usage", `Cannot run the ${stage} hook without the message's file`, {
    hint: 'Pass git\'s arguments on, as in "$@".',
  });
}

async function subjectsOf(call: StageCall, context: Context): Promise<Subject[]> {
  const { env } = context.workspace;
  const commitOf = async (name: string): Promise<string | undefined> =>
    (await tryGit(context, ["rev-parse", "-q", "--verify", name])).stdout.trim() || undefined;
  const managed = await managersRange(context);
  if (managed) return [{ range: managed, base: env.PRE_COMMIT_FROM_REF && managed.from }];
  if (call.stage === "pre-push") {
    return (await pushedRanges(await call.readInput(), call.args[0], context)).map((range) => ({
      range,
      base: range.base,
    }));
  }
  const [head, merging] = await Promise.all(["HEAD", "MERGE_HEAD"].map(commitOf));
  if (merging) return [];
  // A prompt that is about a branch would otherwise read more than this commit.
  const subject = {
    base: head,
    range: call.named ? undefined : { description: "the staged change" },
  };
  if (call.stage === "pre-commit") return [subject];
  const path = messageFile(call, context);
  if (call.stage === "prepare-commit-msg") {
    const source = call.args[1] || env.PRE_COMMIT_COMMIT_MSG_SOURCE;
    // A hook manager may not pass the source on, and a message that is there was given.
    const isGiven = source ? source !== "template" : await readMessage(path, context) !== "";
    return isGiven ? [] : [subject];
  }
  const message = withoutSecrets(await readMessage(path, context), "the message", {
    ...context,
    options: call.options,
  });
  return message === "" ? [] : [{ ...subject, variables: { message } }];
}

/** An entry's globs that the change meets, or nothing where the entry is not limited to any. */
async function globsMet(
  { paths }: Hook,
  range: Range | undefined,
  context: Context,
): Promise<string[] | undefined> {
  if (paths === undefined || range === undefined) return undefined;
  const changed = (await patchOf(range, context, ["--name-only", "--no-renames", "-z", "--"]))
    .split("\0").filter(Boolean);
  return paths.filter((glob) => changed.some(anyGlob([glob])));
}

async function requestFor(
  { hook, workspace }: Judge,
  { range, variables }: Subject,
  call: StageCall,
  context: Context,
): Promise<Request | undefined> {
  const { prompt: name, agent, model, fail_on: failOn, fail_open: failOpen, via, words } = hook;
  const paths = await globsMet(hook, range, context);
  if (paths?.length === 0) {
    return void context.interaction.note(
      `Nothing to do for ${name}: no changed file is among its paths.`,
    );
  }
  if (isSkipped(name, call.stage, call.options, context)) return undefined;
  const location = findPromptOrFile(workspace, name);
  const readsChange = location.kind === "workflow" ||
    (await loadPrompt(location)).metadata.providers.map(variableKey).includes("git_diff");
  const options: RunOptions = {
    agent,
    model,
    failOn,
    failOpen,
    timeoutMs: parseDuration(String(hook.timeout)) ?? HOOK_TIMEOUT_MS,
    ...definedIn(call.options),
    gate: call.stage !== "prepare-commit-msg",
    // Whoever commits may dismiss. It is CI that holds them to the team's list.
    acceptDismissals: call.options.acceptDismissals ?? context.workspace.sources.ref === undefined,
    change: { ...readsChange && { paths }, ...definedIn(call.options.change ?? {}), sides: range },
  };
  return { name, words, via, variables: { ...hook.variables, ...variables }, options };
}

/** A branch that began before the team had hooks is pushed under those of the default branch. */
async function judgesAt(
  { stage, args }: StageCall,
  { base }: Subject,
  context: Context,
): ReturnType<typeof judgesFor> {
  const found = await judgesFor(stage, base, context);
  if (stage !== "pre-push" || found.judges.length > 0 || await configuredHooks(context.workspace)) {
    return found;
  }
  found.dispose();
  return await judgesFor(stage, await defaultRefOf(args[0], context), context);
}

/** Runs a stage's hooks side by side, and gives each when it and those before it have ended. */
export async function* runStage(call: StageCall, given: Context): AsyncGenerator<Ended<unknown>> {
  const context = { ...given, interaction: oneQuestionAtATime(given.interaction) };
  for (const subject of await subjectsOf(call, context)) {
    const { judges, dispose } = call.named
      ? { judges: call.named.map((hook) => ({ hook, workspace: context.workspace })), dispose() {} }
      : await judgesAt(call, subject, context);
    try {
      const items: [Request, Workspace][] = [];
      for (const judge of judges) {
        const request = await requestFor(judge, subject, call, context);
        if (request) items.push([request, judge.workspace]);
      }
      const drafts: string[] = [];
      const start = (
        [request, workspace]: typeof items[number],
        own: Context,
      ): AsyncIterable<RunEvent> => runRequest(request, { ...own, workspace });
      for await (const ended of inPool({ items, jobs: AT_ONCE, start }, context)) {
        if (succeeded(ended.result)) drafts.push(unwrapped(ended.result.text));
        yield ended;
      }
      context.signal.throwIfAborted();
      const draft = call.stage === "prepare-commit-msg" && paragraphs(...drafts);
      if (draft) writeDraft(messageFile(call, context), draft);
    } finally {
      dispose();
    }
  }
}
