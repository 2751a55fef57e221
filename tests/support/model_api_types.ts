/** One message of a request, the same for both APIs. */
export interface ModelMessage {
  /** Claude sends notes of its own as `system` messages. */
  role: "user" | "assistant" | "system";
  /** Its text blocks. The CLIs add blocks of their own around the user's. */
  parts: string[];
  /** The blocks, joined by line breaks. */
  text: string;
  /** What tools returned, in a user message. */
  toolResults: string[];
}

/** A request to the model, the same for both APIs. */
export interface ModelRequest {
  api: "claude" | "gemini" | "codex";
  model: string;
  system: string;
  messages: ModelMessage[];
  /** What the user last said, less the blocks that the CLI adds. */
  userText: string;
  /** The system prompt and every message. */
  allText: string;
  /** What tools returned since the model last spoke. */
  toolResults: string[];
  /** The names of the tools on offer. */
  tools: string[];
  /** The size of the body. */
  bytes: number;
  body: unknown;
}

export interface ToolCall {
  name: string;
  input: Record<string, unknown>;
}

/** What the model does. A bare string is `{ text }`, and `""` is an empty answer. */
export interface Reply {
  /** A list is streamed piece by piece. */
  text?: string | string[];
  thought?: string;
  /** Calls that follow the text. */
  tool?: ToolCall | ToolCall[];
  /** An HTTP error, with `message` as the API's own words. */
  status?: number;
  message?: string;
  /** After any text: never go on (`stall`), break the stream (`drop`), or hit the token limit. */
  end?: "stall" | "drop" | "max-tokens";
  /** Holds back all that follows the first piece of text until this settles. */
  hold?: Promise<unknown>;
}

/** A reply, or a way to make one from the request and its place among the requests. */
export type Step =
  | string
  | Reply
  | ((request: ModelRequest, index: number) => Step | Promise<Step>);

/** One API's wire format. */
export interface Dialect {
  // deno-lint-ignore no-explicit-any
  read(body: any, url: URL): Pick<ModelRequest, "model" | "system" | "messages" | "tools">;
  error(status: number, message: string): unknown;
  /** The server-sent events of a reply: those before the text, one for each piece, the rest. */
  events(reply: Reply, pieces: string[], model: string): [string, string[], string];
  /** The reply as one JSON body. */
  whole(reply: Reply, text: string, model: string): unknown;
}
