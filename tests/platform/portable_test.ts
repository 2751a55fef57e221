// What must hold on every platform. These tests need no shell and no git, so they run under Wine,
// and on each released binary.
import { assert, assertEquals, assertMatch, assertNotMatch } from "@std/assert";
import { DELIMITER, dirname, join } from "@std/path";
import * as acp from "@agentclientprotocol/sdk";
import { isFile, remove, writeAtomically } from "../../lib/base/mod.ts";
import { commandBehindShim, gitBash } from "../../lib/process/which.ts";
import { hookCommand } from "../../lib/setup/entries.ts";
import { startModelApi } from "../support/model_api.ts";
import { denoVariables, PRODUCT_COMMAND } from "../support/product.ts";
import { Running } from "../support/running.ts";
import { eventually } from "../support/wait.ts";

const ON_WINDOWS = Deno.build.os === "windows";
const DIFF = "--- a/a.js\n+++ b/a.js\n@@ -0,0 +1 @@\n+eval(input)\n";
const AGENT = `
  const prompt = await new Response(Deno.stdin.readable).text();
  if (/hang|leave/.test(prompt.slice(0, 5))) {
    const server = 'Deno.writeTextFileSync("port", "" + Deno.listen({ port: 0, hostname: "127.0.0.1" }).addr.port); setInterval(() => {}, 1000)';
    (await import("node:child_process")).spawn(Deno.execPath(), ["eval", server], { detached: true, stdio: "ignore" }).unref();
    while (![...Deno.readDirSync(".")].some(({ name }) => name === "port") || prompt.startsWith("hang")) await new Promise((go) => setTimeout(go, 50));
  }
  console.log(prompt.includes("eval(input)") ? "a.js:1: error: It runs input.\\nVERDICT: FAIL" : prompt.includes("VERDICT") ? "VERDICT: PASS" : prompt);`;

function portableProject(files: Record<string, string> = {}) {
  const base = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "prompt-run-test-" }));
  const [cwd, home] = [join(base, "my project"), join(base, "home")];
  const command = [Deno.execPath(), "run", "-A", "--no-config", join(base, "agent.js")];
  const config = JSON.stringify({
    default_agent: "stand-in",
    agents: { "stand-in": { command } },
    providers: { probe: { timeout: 300 } },
  });
  const all = {
    "../agent.js": AGENT,
    "../home/.prompt-run/prompt_config.json": config,
    "prompts/commands/say.md": "$ARGUMENTS",
    ...files,
  };
  for (const [name, text] of Object.entries(all)) writeAtomically(join(cwd, name), text);
  const kept = Object.entries(Deno.env.toObject()).filter(([name]) =>
    /^(SYSTEMROOT|WINE\w+|QEMU_\w+)$/i.test(name)
  );
  const env: Record<string, string> = {
    ...Object.fromEntries(kept),
    ...denoVariables(),
    [ON_WINDOWS ? "USERPROFILE" : "HOME"]: home,
    ...Object.fromEntries(["TMPDIR", "TEMP", "TMP"].map((name) => [name, base])),
    PATH: ON_WINDOWS ? join(Deno.env.get("SYSTEMROOT")!, "System32") : "",
  };
  const [program = "", ...lead] = PRODUCT_COMMAND;
  const start = (...args: string[]) =>
    new Deno.Command(program, {
      args: [...lead, ...args],
      cwd,
      env,
      clearEnv: true,
      stdin: "piped",
      stdout: "piped",
      stderr: "piped",
    }).spawn();
  const run = (...args: string[]) => {
    const running = new Running(start(...args));
    running.closeStdin();
    return running.done;
  };
  return { cwd, env, start, run, [Symbol.dispose]: () => void remove(base) };
}

Deno.test("a gate blocks and passes by a stand-in agent, and is logged", async () => {
  using project = portableProject({ "bad.diff": DIFF.replaceAll("\n", "\r\n") });
  const blocked = await project.run("dev:pre_commit", "--diff-file", "bad.diff", "--json");
  assertEquals(
    [blocked.code, JSON.parse(blocked.stdout).findings[0]?.path],
    [1, "a.js"],
    blocked.stderr,
  );
  assertEquals(
    (await project.run("dev:pre_commit", `--diff=${DIFF.replace("eval", "safe")}`)).code,
    0,
  );
  assertEquals((await project.run("--log")).stdout.match(/dev:pre_commit/g)?.length, 2);
});

Deno.test("a provider runs in the sandbox, where it can read the project and no more", async () => {
  using project = portableProject({
    "note.txt": "inside",
    ".prompt-run/providers/probe.ts": `export default async function (): Promise<object> {
      const read = (path: string) => Deno.readTextFile(path).then((text) => text.slice(0, 6), () => "denied");
      return { near: await read("note.txt"), far: await read("../agent.js") };
    }`,
    "prompts/commands/use.md": "---\ncontext_providers: [probe]\n---\n{{near}} {{far}}",
  });
  const { stdout, stderr } = await project.run("use");
  assertEquals(stdout.trim(), "inside denied", stderr);
});

Deno.test("paths are shown with the system's separator, and a batch writes its files", async () => {
  using project = portableProject({
    ".claude/commands/dev/fix.md": "Fix @{{file}}",
    "src/deep/a.txt": "AAA",
  });
  assert(
    (await project.run("--list", "--json")).stdout.includes(
      JSON.stringify(join(".claude", "commands", "dev", "fix.md")).slice(1),
    ),
  );
  const { code, stderr } = await project.run(
    "--each",
    "file=src/**/*.txt",
    "dev:fix",
    "--out",
    "out/{{file}}.md",
  );
  assertEquals(code, 0, stderr);
  assertMatch(Deno.readTextFileSync(join(project.cwd, "out/src/deep/a.txt.md")), /AAA/);
});

Deno.test("neither a time-out nor an agent that exits leaves a process", async () => {
  for (const [word, code] of [["leave", 0], ["hang", 124]] as const) {
    // A slow machine may reach the time limit before the agent has started its helper.
    for (let seconds = 2, port = 0; port === 0; seconds *= 3) {
      using project = portableProject();
      const outcome = await project.run(
        "say",
        word,
        "--detailed-exit-codes",
        `--timeout=${word === "hang" ? seconds : 600}`,
      );
      assertEquals(outcome.code, code, outcome.stderr);
      port = isFile(join(project.cwd, "port"))
        ? Number(Deno.readTextFileSync(join(project.cwd, "port")))
        : 0;
      const isGone = () =>
        Deno.connect({ port, hostname: "127.0.0.1" }).then((open) => void open.close(), () => true);
      if (port !== 0) await eventually(isGone, () => `the helper of "${word}" to end`);
    }
  }
});

Deno.test("MCP serves a prompt", async () => {
  using project = portableProject();
  const server = new Running(project.start("--mcp"));
  const hello = {
    protocolVersion: "2025-06-18",
    capabilities: {},
    clientInfo: { name: "test", version: "1" },
  };
  const call = {
    name: "run_prompt",
    arguments: { name: "say", args: { ARGUMENTS: "grüße 日本" } },
  };
  for (
    const message of [{ id: 1, method: "initialize", params: hello }, {
      method: "notifications/initialized",
    }, { id: 2, method: "tools/call", params: call }]
  ) {
    await server.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  }
  await eventually(() => server.stdout.includes('"id":2'), () => `a reply: ${server.stderr}`);
  await server.closeStdin();
  assertMatch((await server.done).stdout, /"result":"grüße 日本/);
});

Deno.test("ACP holds a session", async () => {
  using project = portableProject();
  const child = project.start("--acp");
  const stderr = new Response(child.stderr).text();
  let text = "";
  const connection = acp.client({ name: "test" }).onNotification(
    "session/update",
    ({ params: { update } }) => {
      if (update.sessionUpdate === "agent_message_chunk" && update.content.type === "text") {
        text += update.content.text;
      }
    },
  ).connect(acp.ndJsonStream(child.stdin, child.stdout));
  await connection.agent.request("initialize", { protocolVersion: acp.PROTOCOL_VERSION });
  const { sessionId } = await connection.agent.request("session/new", {
    cwd: project.cwd,
    mcpServers: [],
  });
  await connection.agent.request("session/prompt", {
    sessionId,
    prompt: [{ type: "text", text: "/say walrus" }],
  });
  await child.stdin.close();
  assertEquals((await child.status).code, 0);
  connection.close();
  assertMatch(text, /walrus/);
  assertNotMatch(await stderr, /warning|error/);
});

// The other platforms' own suites drive Claude. `--platform windows` names the folder of claude.exe.
const claudeFolder = Deno.env.get("PROMPT_RUN_TEST_CLAUDE");
if (claudeFolder !== undefined) {
  Deno.test("a gate blocks through the real claude.exe", async () => {
    await using api = startModelApi("a.js:1: error: It runs input.\nVERDICT: FAIL");
    using project = portableProject();
    Object.assign(project.env, {
      PATH: [claudeFolder, project.env.PATH].join(DELIMITER),
      ANTHROPIC_BASE_URL: api.url,
      ANTHROPIC_API_KEY: "made-up-key",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      DISABLE_AUTOUPDATER: "1",
    });
    const { code, stdout, stderr } = await project.run(
      "dev:pre_commit",
      "--agent=claude",
      `--diff=${DIFF}`,
    );
    assertEquals(code, 1);
    assertMatch(stdout, /VERDICT: FAIL/, stderr);
    assertMatch(api.requests[0]!.userText, /eval\(input\)/);
  });
}

Deno.test("npx.cmd leads to its script, and bash is Git's own", () => {
  const shim =
    'SET "NODE_EXE=%~dp0\\node.exe"\r\nSET "NPX_CLI_JS=%~dp0\\node_modules\\npm\\bin\\npx-cli.js"\r\n' +
    'IF EXIST "%OTHER%" (\r\n  SET "NPX_CLI_JS=%OTHER%"\r\n)\r\n"%NODE_EXE%" "%NPX_CLI_JS%" %*\r\n';
  using project = portableProject({ "node/npx.cmd": shim });
  const [node, , git, bash] = [
    "node/node.exe",
    "System32/bash.exe",
    "Git/cmd/git.exe",
    "Git/bin/bash.exe",
  ].map((name) => {
    writeAtomically(join(project.cwd, name), "", { mode: 0o755 });
    return join(project.cwd, name);
  });
  assertEquals(commandBehindShim(join(project.cwd, "node/npx.cmd"), {}), [
    node,
    join(project.cwd, "node/node_modules/npm/bin/npx-cli.js"),
  ]);
  const wsl = join(project.cwd, "System32");
  assertEquals(gitBash({ PATH: [wsl, dirname(git!)].join(DELIMITER) }, project.cwd), bash);
  assertEquals(gitBash({ PATH: wsl }, project.cwd), undefined);
  assertEquals(
    hookCommand(["C:\\My Tools\\it's.exe"], "gemini", true),
    "& 'C:\\My Tools\\it''s.exe' --hook gemini",
  );
});
