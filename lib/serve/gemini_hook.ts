/** Answers one call of the Gemini REPL's `BeforeAgent` hook, from stdin to stdout. */
export async function answerGeminiHook(): Promise<number> {
  return await Promise.reject(new Error("Not built yet"));
}
