import { join } from "@std/path";
import { paragraphs, PromptRunError } from "../base/mod.ts";
import {
  assemble,
  type Inputs,
  isEffect,
  isGate,
  loadPrompt,
  type Piece,
  PlaceholderValues,
  renderPieces,
  unfilledWarning,
} from "../prompt/mod.ts";
import {
  openRun,
  planSession,
  type PreparedRun,
  resolveSettings,
  type RunContext,
  type Settings,
  systemTextOf,
  wrap,
} from "../session/mod.ts";
import {
  agentCommandItem,
  includeItem,
  isAmong,
  promptRequirements,
  withheld,
} from "../trust/mod.ts";
import {
  type Context,
  displayPath,
  type PromptLocation,
  type SourceFile,
  type TrustItem,
  versionOfFiles,
  withinPackage,
} from "../workspace/mod.ts";
import { admitPrompt, locate } from "./admission.ts";
import { renderToFit } from "./budget.ts";
import { checkInputs, collectInputs, reasonToSkip } from "./inputs.ts";
import type { Request } from "./request.ts";

/**
 * Finds a prompt, gathers its variables and renders it. It starts no agent, but runs providers and
 * inline commands. `location` spares the lookup where the caller has done it.
 */
export async function prepare(
  request: Request,
  context: Context,
  location: PromptLocation = locate(request, context.workspace),
): Promise<PreparedRun> {
  return await preparePrompt(location, request, await openRun(request.options, context));
}

/** A prompt that has been read, and that its caller may run. */
interface Admitted extends Pick<PreparedRun, "prompt" | "answerType"> {
  pieces: Piece[];
  settings?: Settings;
  /** What a dry run leaves out for want of trust. */
  refused: TrustItem[];
  /** What follows the text of a typed prompt. */
  demand?: string;
}

/** All of preparing that no value of a variable has a say in. */
async function admitRun(
  location: PromptLocation,
  request: Request,
  context: RunContext,
): Promise<Admitted> {
  const { workspace, interaction, options, config } = context;
  const { inherited, renderOnly, via } = request;
  if (location.kind === "workflow") {
    const message = `Cannot render ${location.name} as one prompt: it is a workflow`;
    throw new PromptRunError("usage", message, {
      hint: `Run it with "prompt-run ${location.name}".`,
    });
  }
  const prompt = await loadPrompt(location);
  const { metadata, name } = prompt;
  Object.assign(context.facts, {
    name,
    gate: isGate(metadata.rules),
    review: metadata.rules.review,
  });
  admitPrompt(prompt, request, context);
  const assembly = await assemble(prompt, workspace);
  const typed = metadata.isTyped || options.schema !== undefined
    ? await import("./typed_answer.ts")
    : undefined;
  const answerType = await typed?.answerTypeFor(prompt, context);
  context.facts.version = versionOfFiles(
    [...assembly.pieces, answerType ?? {}].flatMap(({ file }: { file?: SourceFile }) => file ?? []),
  );
  for (const { glob, path, line } of assembly.emptyGlobs) {
    interaction.warn(`${displayPath(workspace, path)}:${line}: "${glob}" matches no file`);
  }
  const settings = renderOnly ? undefined : await resolveSettings({ metadata, inherited }, context);
  const grantsNothing = !settings || (options.access && settings.allowedTools.length === 0);
  const refused = await withheld(context, [
    ...promptRequirements(prompt, assembly.pieces, workspace, { via, grantsNothing }),
    settings && agentCommandItem(settings.agent.name, config),
  ]);
  const pieces = assembly.pieces.filter((piece) =>
    !isAmong(refused, includeItem(workspace, piece))
  );

  return {
    prompt,
    pieces,
    settings,
    refused,
    answerType,
    demand: answerType && typed?.demandFor(answerType),
  };
}

/** Throws at what would stop the prompt before an agent starts, without gathering anything. It says who would answer. */
export async function checkPrompt(
  location: PromptLocation,
  request: Request,
  given: RunContext,
): Promise<Settings | undefined> {
  const context = { ...given, workspace: withinPackage(given.workspace, location) };
  const { prompt, pieces, settings } = await admitRun(location, request, context);
  await checkInputs(prompt, pieces, request, context);
  if (settings) await planSession(settings, context);
  return settings;
}

/** The same as `prepare`, within a run that is open. The options are the context's, not the request's. */
export async function preparePrompt(
  location: PromptLocation,
  request: Request,
  given: RunContext,
): Promise<PreparedRun> {
  const context = { ...given, workspace: withinPackage(given.workspace, location) };
  const { workspace, interaction, options, facts } = context;
  const { prompt, pieces, settings, refused, answerType, demand } = await admitRun(
    location,
    request,
    context,
  );
  const { metadata, name } = prompt;
  const inputs = await collectInputs(prompt, pieces, request, context);
  const session = settings && { settings, plan: await planSession(settings, context) };
  const { variables, change } = inputs;
  if (facts.gate) warnOfOwnJudge(pieces, inputs, context);
  const label = `/${name} ${inputs.given.text}`.trim();
  const prepared = { prompt, label, variables, options, session, change, facts, answerType };
  const skipped = reasonToSkip(prompt, inputs, options.dryRun);
  if (skipped !== undefined) {
    const isUnstaged = skipped === "diff" && facts.review &&
      change?.range?.description === "the staged change";
    const hint = isUnstaged && !workspace.env.GIT_INDEX_FILE
      ? ' --unstaged reads other edits, and "-" a piped diff.'
      : "";
    interaction.note(`Nothing to do for ${name}: "${skipped}" is empty.${hint}`);
    return { ...prepared, skipped, texts: [], bodies: [] };
  }

  const values = new PlaceholderValues(prompt, inputs, workspace);
  const unfilled = unfilledWarning(pieces, values);
  if (unfilled) interaction.warn(`${displayPath(workspace, prompt.file.path)}: ${unfilled}`);
  const effects = pieces.some(({ template }) => template?.segments.some(isEffect))
    ? await (await import("./effects.ts")).runEffects(pieces, values, refused, request, context)
    : { outputs: new Map(), attached: [] };
  const knowledge = metadata.rules.review && change
    ? await (await import("./review_knowledge.ts")).knowledgeFor(prompt, change, context)
    : undefined;
  if (knowledge === "no rule applies") {
    return { ...prepared, skipped: "rules", texts: [], bodies: [] };
  }
  const finish = (text: string): string =>
    session ? paragraphs(session.plan.lead, wrap(text, session.settings)) : text;
  const overhead = finish("x").length - 1 + (session ? systemTextOf(session.plan).length : 0);
  // The parts of a split diff could not make one value.
  const gate = isGate(metadata.rules) && !request.renderOnly && !answerType;
  const render = async (): Promise<string> =>
    paragraphs(
      await renderPieces(pieces, values, effects, context),
      demand,
    );
  const bodies = await renderToFit(
    { name, gate, variables, change, knowledge, overhead, render },
    options,
  );
  if (!/\S/.test(bodies[0] ?? "") || pieces.every((piece) => !/\S/.test(piece.body))) {
    throw new PromptRunError("prompt", `Cannot run ${name}: its text is empty`, {
      path: prompt.file.path,
      hint: "Write the prompt below its metadata, or give the arguments that it is made of.",
    });
  }
  return { ...prepared, bodies, texts: bodies.map(finish) };
}

/** A change that rewrites its own gate is judged by the new words, which whoever runs it must know. */
function warnOfOwnJudge(
  pieces: readonly Piece[],
  { change }: Inputs,
  { workspace, interaction }: Context,
): void {
  const own = pieces.map(({ file }) => file.path);
  const edited = change?.files.find(({ path }) => own.includes(join(workspace.root, path)));
  if (edited) {
    interaction.warn(
      `This change edits ${edited.path}, which judges it. --prompts-from uses an earlier version.`,
    );
  }
}
