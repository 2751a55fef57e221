import { basename, dirname, isAbsolute, relative } from "@std/path";
import { createAgent } from "../../agents/mod.ts";
import { isInside, PromptRunError, selfCommand } from "../../base/mod.ts";
import { which } from "../../process/mod.ts";
import { loadPrompt } from "../../prompt/mod.ts";
import { admitPrompt } from "../../run/mod.ts";
import {
  CLAUDE_SETUP,
  CODEX_SETUP,
  GEMINI_SETUP,
  type HookCall,
  hookPath,
  installHook,
  managerOf,
  NEW_HOOK,
  quoteWords,
  removeHook,
  SET_ASIDE,
  setUp,
  withBlock,
} from "../../setup/mod.ts";
import {
  type Context,
  displayPath,
  findPromptOrFile,
  loadConfig,
  projectIdentity,
  tryFindPrompt,
  type Workspace,
} from "../../workspace/mod.ts";
import type { GivenOptions, Invocation } from "../options.ts";
import { print } from "../output/streams.ts";

const DEFAULT_PROMPT = "dev:pre_commit";

const OUTCOMES = {
  new: "Installed the hook",
  updated: "Updated the hook",
  joined: "Added to the hook, whose own commands run first,",
  moved: `Moved the old hook to ${SET_ASIDE}, from where it runs first, and installed ours`,
};

/** The options that every commit gets. `--trust` is for now, not for whatever a commit holds. */
function optionWords(options: GivenOptions): string[] {
  const { setup: _setup, trust: _trust, "dry-run": _dryRun, ...kept } = options;
  return Object.entries({ gate: true, timeout: "90", ...kept }).flatMap(([name, value]) =>
    [value].flat().map((each) => each === true ? `--${name}` : `--${name}=${each}`)
  );
}

/** What the hook calls the gate. One that would stop every commit is refused now. */
async function gateName(word: string, context: Context): Promise<string> {
  const { workspace } = context;
  const location = findPromptOrFile(workspace, word);
  const { name, kind, path } = location;
  if (kind === "command") {
    admitPrompt(await loadPrompt(location), {}, { ...context, options: { gate: true } });
  } else {
    const { canGiveVerdict, loadProgram } = await import("../../workflows/mod.ts");
    const { program } = await loadProgram(location, workspace);
    if (program === undefined || !canGiveVerdict(program)) {
      throw new PromptRunError("usage", `Cannot gate commits with ${name}: it gives no verdict`, {
        path,
        hint: 'Have it run a prompt with a "pass_sentinel", and see "prompt-run --check".',
      });
    }
  }
  // Git runs a hook at the top of the checkout, from where a name can mean another file.
  const { root } = workspace;
  const fromTop = tryFindPrompt({ ...workspace, cwd: root, sources: { root, cwd: root } }, name);
  if (fromTop?.path === path || !isAbsolute(path)) return name;
  return isInside(root, path) ? `./${relative(root, path)}` : path;
}

/** The programs that a run may start, and where they are found now. */
async function surroundings(
  workspace: Workspace,
  chosen: string | undefined,
): Promise<Pick<HookCall, "programs" | "folders">> {
  const config = await loadConfig(workspace);
  if (chosen !== undefined) await createAgent(chosen, config, workspace);
  const agents = [...config.agents].map(([name, { command }]) => command?.argv[0] ?? name);
  const paths = [...agents, "node", "prompt-run"].filter((name) => name === basename(name))
    .flatMap((name) => which(name, workspace.env, workspace.cwd) ?? []);
  const holders = paths.map((path) => dirname(path));
  // The order of PATH decides between two copies of a program.
  const rank = (folder: string): number => `:${workspace.env.PATH}:`.indexOf(`:${folder}:`);
  return {
    programs: paths.map((path) => basename(path)),
    // Git for Windows has a PATH of its own spelling, and its clients get the user's whole one.
    folders: Deno.build.os === "windows"
      ? []
      : [...new Set(holders)].sort((a, b) => rank(a) - rank(b)),
  };
}

/** `--setup git-hook [prompt]`: installs, shows or removes the pre-commit hook. */
async function setUpHook({ options, words, context }: Invocation): Promise<number> {
  const { workspace, interaction } = context;
  const unfit = (["user", "chat", "resume", "kind", "explain"] as const)
    .find((name) => options[name]) ?? (options.remove && options["dry-run"] && "dry-run");
  if (unfit) {
    throw new PromptRunError("usage", `Cannot use --${unfit} with this setup of a git hook`, {
      hint: "The hook belongs to one repository and runs unattended. Leave that option out.",
    });
  }
  const path = await hookPath(context);
  const shown = displayPath(workspace, path);
  if (options.remove) {
    print(
      `${removeHook(path) ? "Removed prompt-run from" : "Found no hook of ours in"} ${shown}\n`,
    );
    return 0;
  }

  const namesPrompt = words[0] !== undefined && !words[0].includes("=");
  const [word = "", ...rest] = namesPrompt ? words : [DEFAULT_PROMPT, ...words];
  const args = [...optionWords(options), await gateName(word, context), ...rest];
  const call = { self: selfCommand(), args, ...await surroundings(workspace, options.agent) };
  if (options["dry-run"]) {
    print(withBlock(NEW_HOOK, call));
    return 0;
  }

  const manager = managerOf(path);
  print(`${OUTCOMES[installHook(path, call)]} in ${shown}\n`);
  print(`Each commit now runs: prompt-run ${quoteWords(args)}\n`);
  if (manager !== undefined) {
    interaction.warn(`${manager} may rewrite that file. Put the command in its config instead.`);
  }
  if (![workspace.root, projectIdentity(workspace)].some((own) => isInside(own, path))) {
    interaction.note("core.hooksPath lies outside this repository, so others may share the hook.");
  }
  return 0;
}

/** `--setup TARGET`. */
export async function setup(invocation: Invocation): Promise<number> {
  const { options, context } = invocation;
  if (options.setup === undefined || options.setup === "git-hook") {
    return await setUpHook(invocation);
  }
  print(
    await setUp(
      { claude: CLAUDE_SETUP, gemini: GEMINI_SETUP, codex: CODEX_SETUP }[options.setup],
      options,
      context,
    ),
  );
  return 0;
}
