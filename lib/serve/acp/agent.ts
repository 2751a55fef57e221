import * as acp from "@agentclientprotocol/sdk";
import {
  AgentError,
  describeError,
  messageOf,
  PromptRunError,
  toPromptRunError,
  VERSION,
} from "../../base/mod.ts";
import { SERVER_NAME } from "../../hosts/mod.ts";
import type { RunOptions } from "../../session/mod.ts";
import type { Context } from "../../workspace/mod.ts";
import type { Wire } from "../wire.ts";
import { MODE_OPTION } from "./modes.ts";
import { EditorSession } from "./session.ts";

const INVALID_PARAMS = -32602;
const INTERNAL_ERROR = -32603;

const INTRODUCTION: acp.InitializeResponse = {
  protocolVersion: acp.PROTOCOL_VERSION,
  agentInfo: { name: SERVER_NAME, version: VERSION },
  agentCapabilities: {
    promptCapabilities: { embeddedContext: true },
    mcpCapabilities: { http: true, sse: true },
    sessionCapabilities: { close: {} },
  },
  authMethods: [],
};

/** Puts our own words in the error's message, which is all that most editors show. */
function explained<Call, Reply>(
  handler: (call: Call) => Promise<Reply>,
): (call: Call) => Promise<Reply> {
  return async (call) => {
    try {
      return await handler(call);
    } catch (thrown) {
      const error = toPromptRunError(thrown);
      const data = { kind: error.kind, ...error instanceof AgentError && { reason: error.reason } };
      const code = error.kind === "usage" ? INVALID_PARAMS : INTERNAL_ERROR;
      throw new acp.RequestError(code, describeError(error), data);
    }
  };
}

function streamOver(wire: Wire, { interaction }: Context): acp.Stream {
  return {
    readable: ReadableStream.from(wire.messages()) as ReadableStream<acp.AnyMessage>,
    writable: new WritableStream({
      // A failed write would end the connection.
      write: (message) => wire.send(message).catch((error) => interaction.warn(messageOf(error))),
    }),
  };
}

/** Is an ACP agent until the editor hangs up. `options` apply to every session. */
export async function serveAcp(wire: Wire, options: RunOptions, context: Context): Promise<void> {
  const sessions = new Map<string, EditorSession>();
  let showsNotices = false;

  const sessionOf = ({ sessionId }: { sessionId: string }): EditorSession => {
    const session = sessions.get(sessionId);
    if (session !== undefined) return session;
    throw new PromptRunError("usage", `Cannot find session "${sessionId}"`, {
      hint: "Start a new one.",
    });
  };
  const close = async (session: EditorSession): Promise<void> => {
    await session.close();
    sessions.delete(session.id);
  };

  const connection: acp.AgentConnection = acp.agent({ name: SERVER_NAME })
    .onRequest("initialize", ({ params }) => {
      showsNotices = Boolean(params.clientCapabilities?.session?.notices);
      return INTRODUCTION;
    })
    .onRequest(
      "session/new",
      explained(async ({ params }) => {
        const peer = { client: connection.client, showsNotices, log: context.interaction };
        const session = new EditorSession(peer, params, context.workspace.env, options);
        sessions.set(session.id, session);
        try {
          return await session.opened();
        } catch (error) {
          await close(session);
          throw error;
        }
      }),
    )
    .onRequest(
      "session/set_mode",
      explained(async ({ params }) => {
        await sessionOf(params).setMode(params.modeId);
        return {};
      }),
    )
    .onRequest(
      "session/set_config_option",
      explained(async ({ params }) => {
        if (params.configId !== MODE_OPTION) {
          throw new PromptRunError("usage", `Cannot find option "${params.configId}"`, {
            hint: `The only one is "${MODE_OPTION}".`,
          });
        }
        return { configOptions: await sessionOf(params).setMode(String(params.value)) };
      }),
    )
    .onRequest(
      "session/prompt",
      explained(({ params, signal }) => sessionOf(params).prompt(params.prompt, signal)),
    )
    .onNotification("session/cancel", ({ params }) => sessions.get(params.sessionId)?.cancel())
    .onRequest("session/close", explained(({ params }) => close(sessionOf(params))))
    .connect(streamOver(wire, context));

  await wire.serveUntilClosed(context.signal, async () => {
    connection.close();
    await Promise.allSettled([...sessions.values()].map(close));
  });
}
