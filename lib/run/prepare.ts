import { paragraphs, PromptRunError } from "../base/mod.ts";
import {
  assemble,
  isEffect,
  isGate,
  loadPrompt,
  PlaceholderValues,
  render,
} from "../prompt/mod.ts";
import {
  accessTrustItem,
  commandTrustItem,
  planSession,
  type PreparedRun,
  resolveSettings,
  shellTrustItem,
  systemTextOf,
  TOKEN_BUDGET,
  wrap,
} from "../session/mod.ts";
import { withheld } from "../trust/mod.ts";
import { type Context, displayPath, loadConfig, type PromptLocation } from "../workspace/mod.ts";
import { admit, locate } from "./admission.ts";
import { collectInputs, reasonToSkip } from "./inputs.ts";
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
  const { workspace, interaction } = context;
  const { options = {}, inherited, renderOnly } = request;
  if (location.kind === "workflow") {
    throw new PromptRunError(
      "usage",
      `Cannot render ${location.name} as one prompt: it is a workflow`,
      {
        hint: `Run it with "prompt-run ${location.name}".`,
      },
    );
  }
  const prompt = await loadPrompt(location);
  const { metadata, name } = prompt;
  admit(prompt, request, context);
  const config = await loadConfig(workspace);
  const assembly = await assemble(prompt, workspace);
  for (const { glob, path, line } of assembly.emptyGlobs) {
    interaction.warn(`${displayPath(workspace, path)}:${line}: "${glob}" matches no file`);
  }
  const settings = renderOnly
    ? undefined
    : await resolveSettings({ options, metadata, inherited, config }, context);
  const usesOwnGrants = settings &&
    (options.access === undefined || settings.allowedTools.length > 0);
  const refused = await withheld(
    context,
    [
      ...assembly.pieces.flatMap((piece) => [piece.outside, shellTrustItem(piece)]),
      usesOwnGrants ? accessTrustItem(prompt, request.via) : undefined,
      settings && commandTrustItem(settings.agent.name, config),
    ].filter((item) => item !== undefined),
    options.dryRun,
  );
  const pieces = assembly.pieces.filter(({ outside }) => !outside || !refused.includes(outside));

  const inputs = await collectInputs(prompt, pieces, request, config, context);
  const session = settings && { settings, plan: await planSession(settings, context) };
  const { variables } = inputs;
  const prepared = {
    prompt,
    label: `/${name} ${inputs.given.text}`.trim(),
    variables,
    options,
    session,
  };
  const skipped = reasonToSkip(prompt, inputs, options.dryRun);
  if (skipped !== undefined) {
    interaction.note(`Nothing to do for ${name}: "${skipped}" is empty.`);
    return { ...prepared, skipped, texts: [], bodies: [] };
  }

  const values = new PlaceholderValues(prompt, inputs, workspace);
  const effects = pieces.some(({ template }) => template?.segments.some(isEffect))
    ? await (await import("./effects.ts")).runEffects(
      pieces,
      values,
      refused,
      request,
      context,
    )
    : { outputs: new Map(), attached: [] };
  const body = await render(pieces, values, effects, context);
  if (!/\S/.test(body) || pieces.every((piece) => !/\S/.test(piece.body))) {
    throw new PromptRunError("prompt", `Cannot run ${name}: its text is empty`, {
      path: prompt.file.path,
      hint: "Write the prompt below its metadata, or give the arguments that it is made of.",
    });
  }
  const finish = (text: string): string =>
    session ? paragraphs(session.plan.lead, wrap(text, session.settings)) : text;
  const overhead = finish("x").length - 1 + (session ? systemTextOf(session.plan).length : 0);
  const tokens = Math.ceil((body.length + overhead) / 4);
  const budget = options.tokenBudget ?? TOKEN_BUDGET;
  const gate = isGate(metadata.rules) && !renderOnly;
  const renderAgain = (): Promise<string> => render(pieces, values, effects, context);
  const bodies = tokens <= budget ? [body] : await (await import("./budget.ts"))
    .splitToFit({ name, gate, tokens, budget, variables, overhead, renderAgain }, options);
  return { ...prepared, bodies, texts: bodies.map(finish) };
}
