#!/usr/bin/env -S deno run -A --no-prompt

function start(args: string[]): Promise<number> {
  // These two run often and need little, so they skip the command line's code.
  if (args[0] === "--internal-sandbox") {
    return import("./lib/gather/sandbox_host.ts").then((host) => host.runSandboxHost());
  }
  if (args.length === 2 && args[0] === "--hook" && args[1] === "gemini") {
    return import("./lib/serve/gemini_hook.ts").then((hook) => hook.answerGeminiHook());
  }
  return import("./lib/cli/main.ts").then((cli) => cli.main(args));
}

start(Deno.args).then(Deno.exit);
