/** Cuts a diff into parts of at most `maxChars`. */
export function splitDiff(_diff: string, _maxChars: number): string[] {
  throw new Error("Not built yet");
}
