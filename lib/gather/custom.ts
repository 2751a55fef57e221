import type { Provided, Provider, ProviderInput } from "../../providers/mod.ts";
import { messageOf, PromptRunError, sha256 } from "../base/mod.ts";
import { which } from "../process/mod.ts";
import type { RunContext } from "../session/mod.ts";
import { isGuarded, withheld } from "../trust/mod.ts";
import type { Config, Context, TrustItem } from "../workspace/mod.ts";
import type { ProviderFile } from "./custom_files.ts";
import { type ProviderPlan, runProvider, valuesFrom } from "./custom_process.ts";
import { planSandboxed } from "./sandbox/plan.ts";

/** Throws unless the system can start the file. */
export function assertExecutable({ path, name }: ProviderFile): void {
  if (which(path, {}, "/") !== undefined) return;
  throw new PromptRunError("context", `Provider "${name}" is not executable`, {
    path,
    hint: 'Run "chmod +x" on it, and start it with a line such as "#!/bin/sh".',
  });
}

async function planExecutable(file: ProviderFile, config: Config): Promise<ProviderPlan> {
  const { path, origin } = file;
  assertExecutable(file);
  const items: TrustItem[] = [];
  if (isGuarded(origin)) {
    const bytes = await Deno.readFile(path).catch((error) => {
      throw new PromptRunError("context", `Cannot read the provider: ${messageOf(error)}`, {
        path,
      });
    });
    items.push({
      path,
      summary: "runs as a program, with no sandbox",
      content: await sha256(bytes),
    });
  }
  return {
    items,
    async run(call, context): Promise<Provided> {
      const process = { command: [path], input: `${JSON.stringify(call)}\n` };
      const { stdout, stderr } = await runProvider(file, process, config, context);
      return { values: valuesFrom(file, stdout, stderr) };
    },
  };
}

/** Works out what a provider needs approved. It runs none of the provider's code. */
export function planProvider(
  file: ProviderFile,
  config: Config,
  context: Pick<Context, "workspace" | "signal">,
): Promise<ProviderPlan> {
  return file.sandboxed ? planSandboxed(file, config, context) : planExecutable(file, config);
}

/** The providers for these files. Trust is settled first, so that no clock runs during a question. */
export async function customProviders(
  files: readonly ProviderFile[],
  input: ProviderInput,
  context: RunContext,
): Promise<Provider[]> {
  const providers: Provider[] = [];
  for (const file of files) {
    const { items, run } = await planProvider(file, context.config, context);
    const call = { cwd: context.workspace.cwd, args: input.args };
    const permitted = (await withheld(context, items)).length === 0;
    providers.push((_input, running) => permitted ? run(call, running) : { values: {} });
  }
  return providers;
}
