import { answerGeminiHook } from "../../serve/gemini_hook.ts";
import type { Invocation } from "../invocation.ts";

/** `--hook gemini`. */
export function run(_invocation: Invocation): Promise<number> {
  return answerGeminiHook();
}
