import { join } from "@std/path";
import { filesBelow } from "../../lib/base/mod.ts";
import type { Turn } from "../../lib/workspace/mod.ts";
import type { Project } from "../support/project.ts";
import type { Terminal } from "../support/terminal.ts";

/** Turns that alternate, starting with the user's. */
export function said(...texts: string[]): Turn[] {
  return texts.map((text, index) => ({ role: index % 2 === 0 ? "user" : "assistant", text }));
}

export function storedFiles(project: Project): string[] {
  const store = join(project.home, ".local/state/prompt-run/history");
  return filesBelow(store).map((path) => join(store, path));
}

export function backdate(path: string, ms: number): void {
  const then = new Date(Date.now() - ms);
  Deno.utimeSync(path, then, then);
}

export function jsonLines(...records: unknown[]): string {
  return records.map((record) => `${JSON.stringify(record)}\n`).join("");
}

/**
 * Makes the default agent one that keeps each request, and obeys the request's last line:
 * `say TEXT`, `crash once` or `wait`, which lasts until the file `go` exists.
 */
export function useObedientAgent(project: Project): { requests(): string[] } {
  const folder = join(project.base, "requests");
  Deno.mkdirSync(folder);
  project.useCommandAgent(`
    file='${folder}'/$(ls '${folder}' | wc -l | tr -d ' '); cat > "$file"
    last=$(tail -n 1 "$file" | sed "s/^User: //")
    case $last in
      "say "*) printf '%b\\n' "\${last#say }" ;;
      "crash once") [ -e crashed ] || { touch crashed; kill -9 $$; }; echo recovered ;;
      wait) echo waiting; until [ -e go ]; do sleep 0.05; done; echo released ;;
      *) echo "answer $(basename "$file")" ;;
    esac`);
  return { requests: () => filesBelow(folder).map((_, at) => project.read(join(folder, `${at}`))) };
}

/** Waits until the last line is an empty prompt, after `text`. */
export function promptAfter(terminal: Terminal, text: string): Promise<string> {
  return terminal.waitFor(new RegExp(`${RegExp.escape(text)}[^]*\\n[\\w-]*>$`));
}

/** Prompts that go on as chats. */
export const PROMPTS = {
  "prompts/commands/workshop.md": `---
interactive: chat
sentinel: "^### END"
args:
  - { name: scope, description: What it is about, strategy: ask }
---
Lead a workshop on {{scope}}.
`,
  "prompts/commands/judge.md": `---
interactive: chat
sentinel: "^### END"
pass_sentinel: "^GOOD"
fail_sentinel: "^BAD"
---
Judge this.
`,
  "prompts/commands/recap.md": "---\ncontext_providers: [session_history]\n---\n[{{history}}]\n",
};
