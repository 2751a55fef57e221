import { dirname, join } from "@std/path";
import { messageOf, PromptRunError } from "../../base/mod.ts";
import { displayPath, EMBEDDED } from "../../workspace/mod.ts";
import type { Invocation } from "../options.ts";
import { print } from "../output/streams.ts";

/** The built-in folder that is copied. */
const STARTER = ".starter/";

const NEXT_STEPS = `
Try:
  prompt-run hello topic=testing --dry-run   see what would be sent
  prompt-run hello topic=testing             send it
  prompt-run --test                          test it
  prompt-run --setup git-hook conventions    check each commit
`;

/** Writes a file unless anything, even a dangling link, has its name. Says whether it did. */
function create(path: string, text: string): boolean {
  let opened = false;
  try {
    Deno.mkdirSync(dirname(path), { recursive: true });
    try {
      Deno.openSync(path, { write: true, createNew: true }).close();
    } catch (error) {
      if (error instanceof Deno.errors.AlreadyExists) return false;
      throw error;
    }
    opened = true;
    Deno.writeTextFileSync(path, text);
    return true;
  } catch (error) {
    // Half a file would be kept by the next try.
    if (opened) Deno.removeSync(path);
    throw new PromptRunError("context", `Cannot write the file: ${messageOf(error)}`, {
      path,
      hint: "Check that no file has the name of one of its folders, and that you may write there.",
    });
  }
}

/** `--init`: copies the starter prompts into the project. */
export function init({ words, options, context: { workspace } }: Invocation): Promise<number> {
  if (words.length > 0 || options["dry-run"]) {
    throw new PromptRunError("usage", `Cannot use "${words[0] ?? "--dry-run"}" with --init`, {
      hint: "Run it alone, inside the project. It overwrites nothing.",
    });
  }
  for (const [name, text] of Object.entries(EMBEDDED)) {
    if (!name.startsWith(STARTER)) continue;
    const path = join(workspace.root, "prompts", name.slice(STARTER.length));
    print(`${create(path, text) ? "created" : "kept   "} ${displayPath(workspace, path)}\n`);
  }
  print(NEXT_STEPS);
  return Promise.resolve(0);
}
