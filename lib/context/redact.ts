/** Replaces each secret with `[REDACTED:<kind>]`. */
export function redact(_text: string): { text: string; count: number } {
  throw new Error("Not built yet");
}
