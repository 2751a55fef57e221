import { PromptRunError } from "../../base/mod.ts";
import { locate, prepare, type Request, type RunEvent } from "../../run/mod.ts";
import { hasTerminal } from "../interaction.ts";
import type { Invocation } from "../options.ts";
import { printDryRun, printPlan } from "../output/dry_run.ts";
import { exitCodeOf } from "../output/exit_code.ts";
import { RUN_OPTION_NAMES } from "../parse.ts";

async function requestOf(
  { options, words: [name = "", ...words], runOptions, context }: Invocation,
): Promise<Request> {
  const read = async (source: string): Promise<string> =>
    (await import("../stdin.ts")).readInput(source, context);
  if (options.resume && !options.chat) {
    throw new PromptRunError("usage", "Cannot use --resume without --chat", {
      hint: "Add --chat. For a prompt's own variable of that name, write resume=VALUE.",
    });
  }
  return {
    name,
    words,
    stdin: options.stdin === undefined ? undefined : await read(options.stdin),
    // In a chat, a pipe holds the user's lines.
    readStdin: options.chat || Deno.stdin.isTerminal() ? undefined : () => read("-"),
    optionNames: RUN_OPTION_NAMES,
    options: runOptions,
  };
}

async function finish(events: AsyncIterable<RunEvent>, invocation: Invocation): Promise<number> {
  const { present } = await import("../output/presenter.ts");
  return exitCodeOf(await present(events, invocation), invocation);
}

/** Runs the prompt or the workflow that the first word names. */
export async function run(invocation: Invocation): Promise<number> {
  const { options, context, format, words: [name = ""] } = invocation;
  const location = locate({ name }, context.workspace);
  const request = await requestOf(invocation);
  if (location.kind === "workflow") {
    if (!options["dry-run"]) {
      if (options.chat) return await (await import("./chat.ts")).chatAfter(request, invocation);
      return await finish(
        (await import("../../entry/mod.ts")).runRequest(request, context),
        invocation,
      );
    }
    const { planWorkflow } = await import("../../workflows/mod.ts");
    return printPlan(await planWorkflow(location, request, context), invocation);
  }
  const prepared = await prepare(request, context, location);
  if (options["dry-run"]) return printDryRun(prepared, invocation);
  const isAtTerminal = format === "text" && !options.gate && Deno.stdout.isTerminal() &&
    hasTerminal();
  if (
    !prepared.skipped &&
    (options.chat || (prepared.prompt.metadata.interactive === "chat" && isAtTerminal))
  ) {
    return await (await import("./chat.ts")).chatFrom(prepared, invocation);
  }
  return await finish(
    (await import("../../run/mod.ts")).execute(prepared, context),
    invocation,
  );
}
