// deno-lint-ignore-file no-explicit-any
import type { Dialect, Reply } from "./model_api_types.ts";

const ERROR_TYPES: Record<number, string> = {
  400: "invalid_request_error",
  401: "authentication_error",
  403: "permission_error",
  404: "not_found_error",
  413: "request_too_large",
  429: "rate_limit_error",
  529: "overloaded_error",
};
const USAGE = { input_tokens: 100, output_tokens: 10 };

const blocksOf = (content: any): any[] =>
  typeof content === "string" ? [{ type: "text", text: content }] : content ?? [];
const textsOf = (content: any): string[] =>
  blocksOf(content).filter(({ type }) => type === "text").map(({ text }) => text);
const newId = (prefix: string) => `${prefix}_${crypto.randomUUID().replaceAll("-", "")}`;
const event = (type: string, fields: object = {}) =>
  `event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`;
const toolBlocks = (reply: Reply) =>
  [reply.tool ?? []].flat().map((call) => ({ type: "tool_use", id: newId("toolu"), ...call }));
const stopReason = (reply: Reply) =>
  reply.end === "max-tokens" ? "max_tokens" : reply.tool ? "tool_use" : "end_turn";
const envelope = (model: string) => ({
  id: newId("msg"),
  type: "message",
  role: "assistant",
  model,
  usage: USAGE,
});

/** Anthropic's Messages API. */
export const claudeDialect: Dialect = {
  read: (body) => ({
    model: body.model,
    system: textsOf(body.system).join("\n"),
    tools: (body.tools ?? []).map(({ name }: any) => name),
    messages: body.messages.map(({ role, content }: any) => ({
      role,
      parts: textsOf(content),
      text: textsOf(content).join("\n"),
      toolResults: blocksOf(content).filter(({ type }) => type === "tool_result")
        .map((result) => textsOf(result.content).join("\n")),
    })),
  }),

  error: (status, message) => ({
    type: "error",
    error: { type: ERROR_TYPES[status] ?? "api_error", message },
  }),

  events(reply, pieces, model) {
    let index = -1;
    const start = (block: object) =>
      event("content_block_start", { index: ++index, content_block: block });
    const delta = (delta: object) => event("content_block_delta", { index, delta });
    const stop = () => event("content_block_stop", { index });

    let head = event("message_start", { message: { ...envelope(model), content: [] } });
    if (reply.thought) {
      head += start({ type: "thinking", thinking: "", signature: "" }) +
        delta({ type: "thinking_delta", thinking: reply.thought }) +
        delta({ type: "signature_delta", signature: "signed" }) + stop();
    }
    if (pieces.length > 0) head += start({ type: "text", text: "" });
    const body = pieces.map((text) => delta({ type: "text_delta", text }));
    let tail = pieces.length > 0 ? stop() : "";
    for (const block of toolBlocks(reply)) {
      tail += start({ ...block, input: {} }) +
        delta({ type: "input_json_delta", partial_json: JSON.stringify(block.input) }) + stop();
    }
    tail += event("message_delta", { delta: { stop_reason: stopReason(reply) }, usage: USAGE });
    return [head, body, tail + event("message_stop")];
  },

  whole: (reply, text, model) => ({
    ...envelope(model),
    content: [...text === "" ? [] : [{ type: "text", text }], ...toolBlocks(reply)],
    stop_reason: stopReason(reply),
  }),
};
