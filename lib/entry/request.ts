import { toPromptRunError } from "../base/mod.ts";
import { emptyResult, execute, locate, prepare, type Request, type RunEvent } from "../run/mod.ts";
import type { SharedSession } from "../session/mod.ts";
import type { Context } from "../workspace/mod.ts";

/** The request as part of a conversation, whose current mode replaces the one that it began in. */
function within({ turns, agentName, mode, settings }: SharedSession, request: Request): Request {
  const { options = {} } = request;
  return {
    conversation: turns,
    inherited: { agent: agentName, mode },
    ...request,
    options: options.mode === settings.requested.options.mode
      ? { ...options, mode: undefined }
      : options,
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
  try {
    const location = locate(request, context.workspace);
    const placed = shared ? within(shared, request) : request;
    yield* location.kind === "workflow"
      ? (await import("../workflows/mod.ts")).runWorkflow(location, placed, context, shared)
      : execute(await prepare(placed, context, location), context, shared);
  } catch (error) {
    yield { type: "result", result: emptyResult({ error: toPromptRunError(error) }) };
  }
}
