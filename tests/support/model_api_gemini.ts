// deno-lint-ignore-file no-explicit-any
import type { Dialect, Reply } from "./model_api_types.ts";

const STATUS_NAMES: Record<number, string> = {
  400: "INVALID_ARGUMENT",
  401: "UNAUTHENTICATED",
  403: "PERMISSION_DENIED",
  404: "NOT_FOUND",
  429: "RESOURCE_EXHAUSTED",
  503: "UNAVAILABLE",
};
const USAGE = { promptTokenCount: 100, candidatesTokenCount: 10, totalTokenCount: 110 };

const textsOf = (content: any): string[] =>
  (content?.parts ?? []).filter((part: any) => "text" in part && !part.thought)
    .map(({ text }: any) => text);
const chunk = (parts: object[], model: string, finishReason?: string) => ({
  candidates: [{ content: { role: "model", parts }, index: 0, finishReason }],
  modelVersion: model,
  ...finishReason && { usageMetadata: USAGE },
});
const event = (data: object) => `data: ${JSON.stringify(data)}\r\n\r\n`;
const callParts = (reply: Reply) =>
  [reply.tool ?? []].flat().map(({ name, input }) => ({ functionCall: { name, args: input } }));
const finishReason = (reply: Reply) => reply.end === "max-tokens" ? "MAX_TOKENS" : "STOP";

/** Google's `generateContent` API. */
export const geminiDialect: Dialect = {
  read: (body, url) => ({
    model: /models\/([^:]+):/.exec(url.pathname)?.[1] ?? "",
    system: textsOf(body.systemInstruction).join("\n"),
    tools: (body.tools ?? []).flatMap((group: any) => group.functionDeclarations ?? [])
      .map(({ name }: any) => name),
    messages: body.contents.map((content: any) => ({
      role: content.role === "model" ? "assistant" : "user",
      parts: textsOf(content),
      text: textsOf(content).join("\n"),
      toolResults: content.parts.flatMap((part: any) => part.functionResponse?.response ?? [])
        .map((result: any) => String(result.output ?? result.error ?? JSON.stringify(result))),
    })),
  }),

  error: (code, message) => ({
    error: { code, message, status: STATUS_NAMES[code] ?? "INTERNAL" },
  }),

  events: (reply, pieces, model) => [
    reply.thought ? event(chunk([{ text: reply.thought, thought: true }], model)) : "",
    pieces.map((text) => event(chunk([{ text }], model))),
    event(chunk(reply.tool ? callParts(reply) : [{ text: "" }], model, finishReason(reply))),
  ],

  whole: (reply, text, model) => chunk([{ text }, ...callParts(reply)], model, finishReason(reply)),
};
