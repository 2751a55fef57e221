// An editor, as far as the tests need one: the official SDK's client on the product's stdio.
import * as acp from "@agentclientprotocol/sdk";
import type { Project } from "../support/project.ts";

type Question = acp.RequestPermissionRequest;

export async function startEditor(project: Project, args: string[] = [], capabilities = {}) {
  const child = project.spawnRaw(["--acp", ...args]);
  const stderr = new Response(child.stderr).text();
  const updates: acp.SessionNotification[] = [];
  const questions: Question[] = [];
  /** How the user answers the next question. A promise that never settles leaves it open. */
  const user = { chooses: "reject_once" as string | Promise<string> };
  const connection = acp.client({ name: "test" })
    .onNotification("session/update", ({ params }) => void updates.push(params))
    .onRequest("session/request_permission", async ({ params }) => {
      questions.push(params);
      const kind = await user.chooses;
      const { optionId } = params.options.find((option) => option.kind === kind)!;
      return { outcome: { outcome: "selected", optionId } };
    })
    .connect(acp.ndJsonStream(child.stdin, child.stdout));
  const { agent } = connection;
  const introduction = await agent.request("initialize", {
    protocolVersion: acp.PROTOCOL_VERSION,
    clientCapabilities: capabilities,
  });

  async function newSession(more: Partial<acp.LoadSessionRequest> = {}, method = "session/new") {
    const reply = await agent.request(method as "session/new", {
      cwd: project.dir,
      mcpServers: [],
      ...more,
    });
    const opened = { ...reply, sessionId: more.sessionId ?? reply.sessionId };
    const { sessionId } = opened;
    // deno-lint-ignore no-explicit-any
    const seen = (kind: string, from = 0): any[] =>
      updates.slice(from).filter((each) => each.sessionId === sessionId)
        .map(({ update }) => update).filter(({ sessionUpdate }) => sessionUpdate === kind);
    return {
      ...opened,
      seen,
      setMode: (modeId: string) => agent.request("session/set_mode", { sessionId, modeId }),
      cancel: () => agent.notify("session/cancel", { sessionId }),
      async say(message: string | acp.ContentBlock[]) {
        const from = updates.length;
        const prompt = typeof message === "string" ? [{ type: "text", text: message }] : message;
        const response = await agent.request("session/prompt", { sessionId, prompt });
        const text = seen("agent_message_chunk", from).map(({ content }) => content.text).join("");
        return { ...response as acp.PromptResponse, text: text.trim() };
      },
    };
  }

  let closing: Promise<number> | undefined;
  /** Closes the product's stdin, or sends it a signal, and returns its exit code. */
  const close = (signal?: Deno.Signal) =>
    closing ??= (async () => {
      if (signal) child.kill(signal);
      else await child.stdin.close();
      const { code } = await child.status;
      connection.close();
      if (signal) await child.stdin.abort();
      await stderr;
      return code;
    })();

  return {
    agent,
    introduction,
    questions,
    user,
    newSession,
    close,
    [Symbol.asyncDispose]: async () => void await close(),
  };
}
