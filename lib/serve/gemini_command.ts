// The hook's slow path. `main.ts` has skipped the command line, so this does its few chores.
import { describeError, InterruptedError, SIGNAL_NUMBERS } from "../base/mod.ts";
import { interruptSignal } from "../process/mod.ts";
import { currentWorkspace } from "./current_workspace.ts";
import { replyToHook } from "./hook.ts";

function write(
  { writable }: { writable: WritableStream<Uint8Array> },
  text: string,
): Promise<void> {
  return writable.getWriter().write(new TextEncoder().encode(text));
}

/** Answers a hook call that may hold a command, and returns the exit code. */
export async function answerGeminiCommand(input: string): Promise<number> {
  try {
    const workspace = currentWorkspace();
    const signal = interruptSignal(Deno.exit);
    await write(Deno.stdout, await replyToHook("gemini", input, {}, { workspace, signal }));
    return 0;
  } catch (error) {
    await write(Deno.stderr, `error: ${describeError(error)}\n`).catch(() => {});
    // To Gemini, 2 would mean that the message is blocked.
    return error instanceof InterruptedError ? 128 + SIGNAL_NUMBERS[error.signal] : 1;
  }
}
