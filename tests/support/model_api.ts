// A scripted model on loopback, which speaks the APIs of all three CLIs.
import { claudeDialect } from "./model_api_claude.ts";
import { codexDialect } from "./model_api_codex.ts";
import { geminiDialect } from "./model_api_gemini.ts";
import type { Dialect, ModelRequest, Reply, Step, ToolCall } from "./model_api_types.ts";

export type { ModelMessage, ModelRequest, Reply, Step, ToolCall } from "./model_api_types.ts";

/** The replies in order, the last one repeating, or one step for every request. */
export type Script = Step | Step[];

export interface ModelApi extends AsyncDisposable {
  url: string;
  /** The requests so far, less the calls that Gemini makes to pick a model. */
  requests: ModelRequest[];
  /** The request at this place, counted from 0, once it has come. */
  request(index: number): Promise<ModelRequest>;
  /** Starts over with another script, and forgets the requests. */
  reset(script: Script): void;
  close(): Promise<void>;
}

/** What Gemini's own side calls expect: its model router, and its check for who speaks next. */
const SIDE_ANSWER = JSON.stringify({
  reasoning: "Scripted.",
  model_choice: "pro",
  complexity_reasoning: "Scripted.",
  complexity_score: 90,
  next_speaker: "user",
});

const CLI_NOTE = /^<(system-reminder|session_context|environment_context|turn_aborted)>/;
const DIALECTS = { claude: claudeDialect, gemini: geminiDialect, codex: codexDialect };

function portable(claude: string, gemini: string, input: ToolCall["input"], text?: string): Step {
  return ({ api }) => ({ text, tool: { name: api === "claude" ? claude : gemini, input } });
}

/** A call of each CLI's own tool for reading a file. */
export const readsFile = (path: string): Step => portable("Read", "read_file", { file_path: path });

/** A call of each CLI's own tool for writing a file. */
export const writesFile = (path: string, content: string): Step =>
  portable("Write", "write_file", { file_path: path, content });

/** A call of each CLI's own shell tool, after an optional remark. */
export const runsCommand = (command: string, remark?: string): Step =>
  portable("Bash", "run_shell_command", { command, description: "Scripted" }, remark);

function normalise(
  api: ModelRequest["api"],
  dialect: Dialect,
  raw: string,
  url: URL,
): ModelRequest {
  const body = JSON.parse(raw);
  const read = dialect.read(body, url);
  const { messages, system } = read;
  const spoken = messages.filter(({ role }) => role === "user")
    .map(({ parts }) => parts.filter((part) => !CLI_NOTE.test(part)))
    .findLast((parts) => parts.length > 0);
  const latest = messages.slice(messages.findLastIndex(({ role }) => role === "assistant") + 1);
  return {
    ...read,
    api,
    userText: (spoken ?? []).join("\n"),
    allText: [system, ...messages.flatMap((each) => [each.text, ...each.toolResults])].join("\n"),
    toolResults: latest.flatMap(({ toolResults }) => toolResults),
    bytes: new TextEncoder().encode(raw).length,
    body,
  };
}

async function replyOf(step: Step, request: ModelRequest, index: number): Promise<Reply> {
  if (typeof step === "function") return await replyOf(await step(request, index), request, index);
  return typeof step === "string" ? { text: step } : step;
}

/** Starts the server. Use it with `await using`. */
export function startModelApi(script: Script): ModelApi {
  const requests: ModelRequest[] = [];
  const closed = Promise.withResolvers<void>();
  let arrival = Promise.withResolvers<void>();

  async function* stream(dialect: Dialect, reply: Reply, model: string): AsyncGenerator<string> {
    const pieces = [reply.text ?? []].flat().filter((piece) => piece !== "");
    const [head, [first = "", ...rest], tail] = dialect.events(reply, pieces, model);
    if (head + first !== "") yield head + first;
    await Promise.race([reply.hold, closed.promise]);
    yield* rest;
    if (reply.end === "stall") await closed.promise;
    else if (reply.end !== "drop") yield tail;
  }

  async function respond(incoming: Request): Promise<Response> {
    const url = new URL(incoming.url);
    const raw = await incoming.text().catch(() => "");
    if (/count_?tokens/i.test(url.pathname)) {
      const tokens = Math.ceil(raw.length / 4);
      return Response.json({ input_tokens: tokens, totalTokens: tokens });
    }
    if (url.pathname.endsWith(":generateContent")) {
      return Response.json(geminiDialect.whole({}, SIDE_ANSWER, "router"));
    }
    const api = url.pathname.endsWith("/v1/messages")
      ? "claude"
      : url.pathname.endsWith("/responses")
      ? "codex"
      : "gemini";
    // Codex then gives up on a websocket at once.
    if (api === "codex" && raw === "") return new Response(null, { status: 426 });
    if (raw === "" || (api === "gemini" && !url.pathname.endsWith(":streamGenerateContent"))) {
      return new Response(null, { status: 404 });
    }
    const dialect = DIALECTS[api];
    const request = normalise(api, dialect, raw, url);
    const index = requests.push(request) - 1;
    arrival.resolve();
    arrival = Promise.withResolvers();

    const steps = [script].flat();
    const step = steps[index] ?? steps.at(-1) ?? "";
    const reply = await Promise.race([replyOf(step, request, index), closed.promise]) ?? {};
    if (reply.status !== undefined) {
      const message = reply.message ?? `Scripted failure ${reply.status}`;
      return Response.json(dialect.error(reply.status, message), { status: reply.status });
    }
    // After a broken stream, Claude asks again without streaming.
    if (api === "claude" && !(request.body as { stream?: boolean }).stream) {
      await Promise.race([reply.end === "stall" ? closed.promise : reply.hold, closed.promise]);
      if (reply.end === "drop") return new Response("{", { status: 502 });
      return Response.json(dialect.whole(reply, [reply.text ?? []].flat().join(""), request.model));
    }
    const events = ReadableStream.from(stream(dialect, reply, request.model));
    return new Response(events.pipeThrough(new TextEncoderStream()), {
      headers: { "content-type": "text/event-stream" },
    });
  }

  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, respond);
  const close = async (): Promise<void> => {
    closed.resolve();
    await server.shutdown();
  };
  return {
    url: `http://127.0.0.1:${server.addr.port}`,
    requests,
    async request(index) {
      while (requests[index] === undefined) await arrival.promise;
      return requests[index];
    },
    reset(next) {
      script = next;
      requests.length = 0;
    },
    close,
    [Symbol.asyncDispose]: close,
  };
}
