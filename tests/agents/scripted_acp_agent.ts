// An ACP agent for tests. Each message is JSON that says what it should do.
import * as acp from "@agentclientprotocol/sdk";

let model = "first";
let cancelled = Promise.withResolvers<void>();
const options = () => [{
  id: "brain",
  name: "Model",
  category: "model",
  type: "select",
  currentValue: model,
  options: ["first", "second"].map((value) => ({ value, name: value })),
}];

await Deno.stdout.write(new TextEncoder().encode("A notice that is no JSON\n"));
const connection = acp.agent({ name: "scripted" })
  .onRequest("initialize", () => ({ protocolVersion: 1, agentCapabilities: {} }))
  .onRequest("session/new", () => ({ sessionId: "s1", configOptions: options() }))
  .onRequest("session/set_config_option", ({ params }) => {
    model = String(params.value);
    return { configOptions: options() };
  })
  .onNotification("session/cancel", () => cancelled.resolve())
  .onRequest("session/prompt", async ({ params: { sessionId, prompt }, client }) => {
    const say = (text: string) =>
      client.notify("session/update", {
        sessionId,
        update: { sessionUpdate: "agent_message_chunk", content: { type: "text", text } },
      });
    const texts = prompt.map((block) => block.type === "text" ? block.text : "");
    const order = texts.at(-1)?.startsWith("{") ? JSON.parse(texts.at(-1)!) : {};
    cancelled = Promise.withResolvers();
    if (order.error) throw new acp.RequestError(order.error, "Its own words");
    for (const [index, { kind, path }] of (order.calls ?? []).entries()) {
      const { outcome } = await client.request("session/request_permission", {
        sessionId,
        toolCall: { toolCallId: `${index}`, title: kind, kind, locations: path ? [{ path }] : [] },
        options: (["allow_always", "allow_once", "reject_once"] as const)
          .map((kind) => ({ optionId: kind, name: kind, kind })),
      });
      await say(outcome.outcome === "selected" ? outcome.optionId : "cancelled");
    }
    if (!order.calls) await say(JSON.stringify({ model, texts }));
    if (order.exit) Deno.exit(order.exit);
    if (order.stop === "cancelled") await cancelled.promise;
    return { stopReason: order.stop ?? "end_turn" };
  })
  .connect(acp.ndJsonStream(Deno.stdout.writable, Deno.stdin.readable));
await connection.closed;
Deno.exit(0);
