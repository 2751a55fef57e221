import { toPromptRunError } from "../errors.ts";
import { locate } from "../run/admission.ts";
import { execute } from "../run/execute.ts";
import { prepare } from "../run/prepare.ts";
import type { Request } from "../run/request.ts";
import { emptyResult, type RunEvent } from "../run/result.ts";
import type { SharedSession } from "../run/shared_session.ts";
import type { Context } from "../workspace/context.ts";

/** The request as part of a conversation, whose current mode replaces the one that it began in. */
function within({ turns, agentName, mode, settings }: SharedSession, request: Request): Request {
  const { options = {} } = request;
  return {
    conversation: turns,
    inherited: { agent: agentName, mode },
    ...request,
    options: options.mode === settings.wishes.options.mode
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
      ? (await import("./run.ts")).runWorkflow(location, placed, context, shared)
      : execute(await prepare(placed, context, location), context, shared);
  } catch (error) {
    yield { type: "result", result: emptyResult({ error: toPromptRunError(error) }) };
  }
}
