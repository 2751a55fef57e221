import { summarize } from "../../prompt/mod.ts";
import { displayPath, findPromptOrFile } from "../../workspace/mod.ts";
import { generalHelp, promptHelp } from "../help_text.ts";
import type { Invocation } from "../invocation.ts";
import { defused } from "../output/messages.ts";
import { print } from "../output/streams.ts";

/** Shows the program's help or, after a name, that prompt's. */
export async function run({ words: [name], context: { workspace } }: Invocation): Promise<number> {
  if (name === undefined) {
    print(generalHelp());
    return 0;
  }
  const summary = await summarize(findPromptOrFile(workspace, name));
  if (summary.error) throw summary.error;
  print(defused(promptHelp(summary, displayPath(workspace, summary.path))));
  return 0;
}
