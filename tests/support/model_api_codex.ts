// deno-lint-ignore-file no-explicit-any

import type { Dialect, ToolCall } from "./model_api_types.ts";

const USAGE = { input_tokens: 100, output_tokens: 10, total_tokens: 110 };
const event = (type: string, fields: object = {}) =>
  `event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`;
const textsOf = (content: any): string[] =>
  typeof content === "string" ? [content] : (content ?? []).flatMap(({ text }: any) => text ?? []);
const namesOf = (tools: any[] = []): string[] =>
  tools.flatMap((tool) => tool.tools ? namesOf(tool.tools) : tool.name ?? tool.type);

/** Codex's default model calls its tools from JavaScript. Gemini's names stand for Codex's own. */
function script({ name, input }: ToolCall): string {
  const [tool, argument] = name === "write_file"
    ? [
      "apply_patch",
      `*** Begin Patch\n*** Add File: ${input.file_path}\n${
        String(input.content).replace(/\n$/, "").replace(/^/gm, "+")
      }\n*** End Patch`,
    ]
    : name === "run_shell_command"
    ? ["exec_command", { cmd: input.command, login: false }]
    : [name, input];
  return `text(await tools.${tool}(${JSON.stringify(argument)}))`;
}

/** OpenAI's Responses API. */
export const codexDialect: Dialect = {
  read: ({ model, instructions, input, tools }) => ({
    model,
    system: [
      instructions ?? [],
      ...input.filter(({ role }: any) => role === "developer").map(({ content }: any) =>
        textsOf(content)
      ),
    ].flat().join("\n"),
    tools: namesOf([...tools ?? [], ...input.flatMap((item: any) => item.tools ?? [])]),
    messages: input.filter(({ role, type }: any) => role !== "developer" && type !== "reasoning")
      .map(({ role, type, content, output }: any) => ({
        role: role ?? (type.endsWith("_output") ? "user" : "assistant"),
        parts: textsOf(content),
        text: textsOf(content).join("\n"),
        toolResults: output === undefined ? [] : [textsOf(output).join("\n")],
      })),
  }),
  error: (status, message) => ({
    error: {
      message,
      type: /usage limit/.test(message) ? "usage_limit_reached" : `status_${status}`,
      resets_at: 1893456000,
    },
  }),
  events(reply, pieces) {
    const id = crypto.randomUUID();
    const message = (text: string) => ({
      type: "message",
      id,
      role: "assistant",
      content: [{ type: "output_text", text }],
    });
    const thought = { type: "reasoning", id: `thought-${id}`, summary: [] };
    const calls = [reply.tool ?? []].flat().map((call) => ({
      type: "custom_tool_call",
      call_id: crypto.randomUUID(),
      name: "exec",
      input: script(call),
    }));
    const items = [...pieces.length > 0 ? [message(pieces.join(""))] : [], ...calls];
    const end = reply.end === "max-tokens"
      ? event("response.incomplete", {
        response: { id, incomplete_details: { reason: "max_output_tokens" } },
      })
      : event("response.completed", { response: { id, usage: USAGE } });
    return [
      event("response.created", { response: { id } }) +
      (reply.thought
        ? event("response.output_item.added", { item: thought }) +
          event("response.reasoning_summary_text.delta", {
            delta: reply.thought,
            summary_index: 0,
          }) + event("response.output_item.done", { item: thought })
        : "") +
      (pieces.length > 0 ? event("response.output_item.added", { item: message("") }) : ""),
      pieces.map((delta) => event("response.output_text.delta", { delta })),
      items.map((item) => event("response.output_item.done", { item })).join("") + end,
    ];
  },
  whole: () => null,
};
