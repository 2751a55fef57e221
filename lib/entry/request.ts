import { notInstalled } from "../agents/mod.ts";
import { assemble, loadPrompt } from "../prompt/mod.ts";
import {
  checkPrompt,
  locate,
  preparePrompt,
  type Request,
  type RunEvent,
  type Running,
} from "../run/mod.ts";
import {
  openRun,
  type PreparedRun,
  type RunContext,
  type RunFacts,
  type Settings,
  type SharedSession,
} from "../session/mod.ts";
import { promptRequirements, type Requirements } from "../trust/mod.ts";
import {
  type Context,
  type PromptLocation,
  type SourceFile,
  withinPackage,
} from "../workspace/mod.ts";

/** The request as part of a conversation, whose current mode replaces the one that it began in. */
function within({ turns, agentName, mode, settings }: SharedSession, request: Request): Request {
  const { options = {} } = request;
  return {
    conversation: turns,
    inherited: { agent: agentName, mode },
    ...request,
    options: options.mode === settings.options.mode ? { ...options, mode: undefined } : options,
  };
}

/**
 * Runs whatever a name stands for, a prompt or a workflow. It never throws: the last event is the
 * result. With `shared`, the exchange becomes part of that conversation.
 */
export async function* runRequest(
  request: Request,
  context: Context,
  shared?: SharedSession,
): AsyncGenerator<RunEvent> {
  const { finish, runPrepared } = await import("../run/execute.ts");
  const facts: RunFacts = { name: request.name, gate: request.options?.gate };
  async function* running(): Running {
    const location = locate(request, context.workspace);
    facts.name = location.name;
    const placed = shared ? within(shared, request) : request;
    const run = await openRun(placed.options, {
      ...context,
      workspace: withinPackage(context.workspace, location),
    }, facts);
    return yield* location.kind === "workflow"
      ? (await import("../workflows/mod.ts")).runWorkflow(location, placed, run, shared)
      : runPrepared(await preparePrompt(location, placed, run), run, shared);
  }
  yield* finish(running(), context, { facts, options: request.options });
}

/** What a request would do: a prompt that is ready to send, or a workflow's plan. No agent starts. */
export async function previewRequest(
  request: Request,
  context: Context,
): Promise<PreparedRun | { plan: { text: string; json: unknown } }> {
  const location = locate(request, context.workspace);
  const run = await openRun(request.options, {
    ...context,
    workspace: withinPackage(context.workspace, location),
  });
  if (location.kind !== "workflow") return await preparePrompt(location, request, run);
  return { plan: await (await import("../workflows/mod.ts")).planWorkflow(location, request, run) };
}

/** What must be approved before the project's file `via` may run a prompt or a workflow. */
export async function drivenRequirements(
  location: PromptLocation,
  via: SourceFile | undefined,
  context: RunContext,
): Promise<Requirements> {
  if (location.kind === "workflow") {
    return await (await import("../workflows/mod.ts")).workflowRequirements(location, context, via);
  }
  const prompt = await loadPrompt(location);
  return promptRequirements(
    prompt,
    (await assemble(prompt, context.workspace)).pieces,
    context.workspace,
    { via },
  );
}

/** Throws at what would stop a request before an agent starts. It runs nothing, and says who would answer. */
export async function checkRequest(
  request: Request,
  context: Context,
): Promise<{ facts: RunFacts; answering: Settings[] }> {
  const location = locate(request, context.workspace);
  const run = await openRun(request.options, {
    ...context,
    workspace: withinPackage(context.workspace, location),
  });
  const answering = location.kind === "workflow"
    ? (await (await import("../workflows/mod.ts")).launch(location, request, run)).answering
    : [await checkPrompt(location, request, run) ?? []].flat();
  const missing = answering.find(({ agent }) => agent.locate() === undefined);
  if (missing && !run.dryRun) throw notInstalled(missing.mayFallBack ? undefined : missing.agent);
  return { facts: run.facts, answering };
}
