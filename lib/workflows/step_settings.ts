import { familyOfModel } from "../agents/mod.ts";
import type { Request } from "../run/mod.ts";
import type { Context } from "../workspace/mod.ts";

/** A step's own `agent=` and `mode=`, filled in, and the mode of its workflow. */
export interface StepChoice {
  agent?: string;
  mode?: string;
  workflowMode?: string;
}

/**
 * The run's choices as they apply to one prompt step. The step's own beat the flags, and the
 * workflow's mode yields to the prompt's. `--gate` and `--fail-open` are for the whole run.
 */
export function forStep(
  { options = {}, inherited }: Request,
  step: StepChoice,
  context: Context,
): Required<Pick<Request, "options">> & Pick<Request, "inherited"> & { context: Context } {
  const { PROMPT_RUN_MODEL, ...env } = context.workspace.env;
  const flagged = options.agent || env.PROMPT_RUN_AGENT;
  const model = options.model || PROMPT_RUN_MODEL;
  // A model that was chosen for one agent must not be sent to the other.
  const keepsModel = !step.agent || step.agent === (familyOfModel(model ?? "") ?? flagged);
  return {
    options: {
      ...options,
      agent: step.agent || options.agent,
      model: keepsModel ? options.model : undefined,
      mode: step.mode || options.mode,
      gate: false,
      failOpen: false,
    },
    inherited: { ...inherited, mode: step.workflowMode ?? inherited?.mode },
    context: keepsModel ? context : { ...context, workspace: { ...context.workspace, env } },
  };
}
