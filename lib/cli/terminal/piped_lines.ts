import { encodingOf, formatBytes, LIMITS, PromptRunError } from "../../base/mod.ts";

/** A pipe's lines as they come, without their ends. */
export async function* pipedLines(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<string> {
  let decoder: TextDecoder | undefined;
  let pending = "";
  for await (const chunk of chunks) {
    decoder ??= new TextDecoder(encodingOf(chunk));
    const lines = decoder.decode(chunk, { stream: true }).split("\n");
    lines[0] = pending + lines[0];
    if (lines[0].length > LIMITS.stdinBytes) {
      const limit = formatBytes(LIMITS.stdinBytes);
      throw new PromptRunError("usage", `Cannot read a line of stdin that is over ${limit}`);
    }
    pending = lines.pop() ?? "";
    for (const line of lines) yield line.replace(/\r$/, "");
  }
  pending += decoder?.decode() ?? "";
  if (pending !== "") yield pending;
}
