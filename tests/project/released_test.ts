// What scripts, prompts and programs rely on in release 0.1.0. An addition passes, and a loss or a
// change fails. Never take from these lists.
import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { join } from "@std/path";
import { denoVariables, REPOSITORY } from "../support/product.ts";
import { scratchProject } from "../support/project.ts";
import * as library from "../../lib/mod.ts";

const words = (text: string) => text.trim().split(/\s+/);

/** Asserts that `actual` holds all of `expected`, where `String` or `Number` is any of its type. */
function assertHolds(actual: unknown, expected: unknown, path = "$"): void {
  if (typeof expected === "function") {
    return assertEquals(typeof actual, expected.name.toLowerCase(), path);
  }
  if (typeof expected !== "object" || expected === null) {
    return assertEquals(actual, expected, path);
  }
  assert(typeof actual === "object" && actual !== null, `${path} is missing`);
  assertEquals(Array.isArray(actual), Array.isArray(expected), path);
  for (const [key, value] of Object.entries(expected)) {
    assertHolds(Reflect.get(actual, key), value, `${path}.${key}`);
  }
}

/** An option that takes a value has `=`, and then its choices. */
// deno-fmt-ignore
const OPTIONS = [
  "--list", "--check", "--init", "--doctor", "--setup=git-hook|gemini|claude", "--system",
  "--reminder=", "--provider=", "--mcp", "--acp", "--hook=gemini|claude",
  "--completions=bash|zsh|fish", "--untrust", "--clear-history", "-V, --version", "-h, --help",
  "--agent=", "--model=", "--access=none|read|edit|all", "--mode=", "--stdin=", "--max-turns=",
  "--max-steps=", "--timeout=", "--token-budget=", "--no-redact", "--trust", "--dry-run",
  "--out=", "--output-format=text|json|stream-json|github", "--json", "--verbose",
  "--detailed-exit-codes", "--gate", "--prompts-from=", "--max-parts=", "--no-cache",
  "--fail-open", "--chat", "--resume", "--history-turns=", "--no-history", "--system-prompt=",
  "--append-system-prompt=", "--system-preset=default", "--subagent=", "--enable=", "--tools=",
  "--scratchpad=", "--mcp-server=", "--output-style=", "--catalog=",
  "--kind=command|workflow|mode|subagent|reminder|part", "--explain", "--user", "--remove",
];

Deno.test("every released option keeps its name, value, choices and short form", async () => {
  await using project = await scratchProject({ git: false });
  const { stdout } = await project.run(["--help"]);
  const rows = new Map(
    [...stdout.matchAll(/^ +(-\w, )?(--[\w-]+)( \S+)? {2,}(.*)$/gm)]
      .map(([, short, name, value, help]) => [name, { short, value, help: help! }]),
  );
  for (const option of OPTIONS) {
    const [, short, name, choices] = /^(-\w, )?([^=]+)(?:=(.*))?$/.exec(option)!;
    const row = rows.get(name);
    assert(row, `${name} is gone`);
    assertEquals(row.value !== undefined, choices !== undefined, `whether ${name} takes a value`);
    if (short) assertEquals(row.short, short, name);
    const offered = row.help.split(": ").at(-1)!.split(", ");
    for (const choice of choices ? choices.split("|") : []) {
      assert(offered.includes(choice), `${name} ${choice} is gone`);
    }
  }
});

const FILES = {
  "prompts/commands/gate.md": "---\npass_sentinel: PASS\nfail_sentinel: FAIL\n---\nIs it sound?\n",
  "prompts/commands/greet.md":
    "---\ndescription: Greet\nargs:\n  who: {default: all}\n---\nHi {{who}}",
  "prompts/commands/broken.md": "---\naccess: sometimes\n---\nHi\n",
  "prompts/commands/untrusted.md": "!`date`\n",
  "prompts/workflows/flow.md":
    '```mermaid\nstateDiagram-v2\n[*] --> a\na --> [*]\n```\n## Actions\n- a: Execute prompt "greet"\n',
};

const EXITS: [what: string, args: string[], agent: string, plain: number, detailed: number][] = [
  ["a pass", ["gate"], "echo PASS", 0, 0],
  ["a fail", ["gate"], "echo FAIL", 1, 1],
  ["a bad call", ["gate", "--access", "sometimes"], "echo PASS", 1, 2],
  ["a bad prompt", ["broken"], "echo PASS", 1, 2],
  ["a lack of trust", ["untrusted"], "echo PASS", 1, 2],
  ["a failed agent", ["gate"], "exit 9", 1, 3],
  ["no verdict", ["gate"], "echo Perhaps", 1, 4],
  ["a time-out", ["gate", "--timeout", "1"], "sleep 60", 1, 124],
  ["SIGHUP", ["gate"], "kill -HUP $PPID; sleep 60", 129, 129],
  ["SIGINT", ["gate"], "kill -INT $PPID; sleep 60", 130, 130],
  ["SIGTERM", ["gate"], "kill -TERM $PPID; sleep 60", 143, 143],
];

for (const [what, args, agent, plain, detailed] of EXITS) {
  Deno.test(`${what} exits ${plain}, and ${detailed} with --detailed-exit-codes`, async () => {
    await using project = await scratchProject({ files: FILES });
    project.useCommandAgent(`cat >/dev/null; ${agent}`);
    const runs = await Promise.all([
      project.run(args),
      project.run(["--detailed-exit-codes", ...args]),
    ]);
    assertEquals(runs.map(({ code }) => code), [plain, detailed], runs[0].stderr);
  });
}

const RESULT = {
  result: String,
  verdict: null,
  agent: "scripted",
  model: null,
  session_id: null,
  usage: null,
  duration_ms: Number,
  cached: false,
  error: null,
  raw: null,
  findings: [{ path: "a.ts", line: 3, severity: "error", message: "Wrong." }],
};
const PLAN = { name: String, path: String, model: null, prompt: String, system: null };

const JSON_OUTPUTS: Record<string, unknown> = {
  "gate": { ...RESULT, verdict: "pass" },
  "broken": { ...RESULT, agent: null, error: String, findings: [] },
  "greet --dry-run": {
    ...PLAN,
    agent: "scripted",
    variables: { who: { value: "all", source: "default" } },
    tokens: Number,
    command: [String],
  },
  "flow --dry-run": {
    ...PLAN,
    agent: null,
    variables: {},
    tokens: null,
    command: null,
    mode: null,
    states: [
      { name: "[*]", kind: "start", action: null, edges: [{ to: "a", label: "" }] },
      { name: "a", kind: "plain", action: 'Execute prompt "greet"', edges: [{ to: "[*]" }] },
    ],
  },
  "--list": [{ name: String, kind: String, description: String, path: String }],
  "--check prompts/commands/broken.md": [
    { path: "prompts/commands/broken.md", line: 2, severity: "error", message: String },
  ],
  "--doctor": [{ section: String, name: String, status: String, detail: String, remedy: String }],
  "--system": {
    text: String,
    tokens: Number,
    parts: [{ id: String, included: Boolean, reason: String, tokens: Number }],
  },
};

async function reviewedProject() {
  const project = await scratchProject({ files: FILES });
  project.useCommandAgent("cat >/dev/null; echo 'a.ts:3: error: Wrong.'; echo PASS");
  return project;
}

for (const [line, shape] of Object.entries(JSON_OUTPUTS)) {
  Deno.test(`${line} --json keeps its keys`, async () => {
    await using project = await reviewedProject();
    assertHolds(JSON.parse((await project.run([...words(line), "--json"])).stdout), shape);
  });
}

Deno.test("stream-json events keep their keys", async () => {
  await using project = await reviewedProject();
  const { stdout } = await project.run(["flow", "--output-format", "stream-json"]);
  const events = stdout.trim().split("\n").map((line) => JSON.parse(line));
  assertHolds(Object.groupBy(events, ({ type }) => type), {
    state: [
      { name: "a", status: "started" },
      { name: "a", status: "completed", duration_ms: Number },
    ],
    start: [{ agent: "scripted", part: 1, parts: 1 }],
    text: [{ text: String }],
  });
  assertHolds(events.at(-1), { type: "result", ...RESULT });
});

Deno.test("a config with every released key passes --check with no warning", async () => {
  const config = {
    $schema: "prompt_config.schema.json",
    default_agent: "own",
    agents: { own: { model: "m", system_prompt_wrapper: "%s", command: ["cat"], protocol: "acp" } },
    providers: {
      own: {
        permissions: { read: true, write: false, net: ["localhost"], env: ["X"], run: ["git"] },
        timeout: "2m",
      },
    },
    diff: { exclude: ["*.snap"], include: ["*.lock"] },
  };
  await using project = await scratchProject({
    files: { ".prompt-run/providers/own.ts": "export default () => ({});" },
  });
  const problemsOf = async (value: object) => {
    project.write({ "prompts/prompt_config.json": JSON.stringify(value) });
    return JSON.parse((await project.run(["--check", "--json"])).stdout);
  };
  assertEquals(await problemsOf(config), []);
  assertHolds(await problemsOf({ ...config, never_a_key: 1 }), [{ severity: "warning" }]);
});

const METADATA_KEYS = words(`
  sentinel fail_sentinel pass_sentinel access args cache context_providers includes interactive
  persona skip_if_empty stdin name title description argument_hint agent allowed_tools arguments
  disable_model_invocation mode model parameters system template user_invocable`);

// Other tools' keys pass in silence, so a key shows that it is known by mending a slip in it.
Deno.test("every released metadata key is known", async () => {
  await using project = await scratchProject();
  for (const key of METADATA_KEYS) {
    project.write({ [`prompts/commands/${key}.md`]: `---\n${key[0]}${key}: x\n---\nHi\n` });
  }
  const problems: library.Problem[] = JSON.parse((await project.run(["--check", "--json"])).stdout);
  for (const key of METADATA_KEYS) {
    const own = problems.filter(({ path }) => path.endsWith(`/${key}.md`));
    assertStringIncludes(own.map(({ message }) => message).join("\n"), `"${key}"`);
  }
});

const FUNCTIONS = words(`
  AgentError InterruptedError PromptRunError SharedSession assembleSystemPrompt describeError
  describeTools estimateTokens execute executeMessage findMode findPrompt findingsIn interpolate
  joinMemoryFiles listCatalogue listModes loadMemoryFiles openWorkspace prepare redact renderMode
  renderReminder resultOf runRequest succeeded summarizePrompts systemConfigFor validate`);

Deno.test("the library exports every released value", () => {
  assertHolds(library, {
    ...Object.fromEntries(FUNCTIONS.map((name) => [name, Function])),
    ACCESS_LEVELS: ["none", "read", "edit", "all"],
    VERSION: String,
  });
});

const CONSUMER = `
import * as lib from "@prompt-run/prompt-run";
import type {
  Answer, ArgumentQuestion, ArgumentSpec, AvailableMode, CatalogueItem, Context, ErrorDetails,
  Finding, GitState, Interaction, Interpolated, MemoryFile, Mode, Pattern, PermissionRequest,
  PreparedRun, Problem, PromptLocation, PromptSummary, Redacted, Request, RunOptions,
  RunResult, SessionFacts, SessionStart, SourceFile, SubagentDefinition, SystemChoice,
  SystemConfig, SystemContext, SystemPart, SystemPrompt, SystemTarget, TemplateFault,
  ToolDescription, TrustItem, Turn, Usage, Variable, Workspace, Access, AgentEvent,
  AgentFailure, AgentKind, Dialect, Environment, ErrorKind, McpServer, Origin,
  ReminderVariables, RunEvent, SignalName, ToolKind, Variables,
} from "@prompt-run/prompt-run";

type Fits<A, B> = [A] extends [B] ? true : false;
/** The released fields that are gone, or have another type. */
type Changed<Now, Then> = {
  [K in keyof Then]-?: K extends keyof Now
    ? Fits<[Now[K], Then[K]], [Then[K], Now[K]]> extends true ? never : K
    : K;
}[keyof Then];
type Kept<Now, Then> = [Changed<Now, Then>] extends [never] ? true : Changed<Now, Then>;
/** What the library hands out may gain fields. */
declare function gives<Now, Then>(proof: Kept<Now, Then>): void;
/** What callers build may gain only optional fields. */
declare function takes<Now, Then extends Now>(proof: Kept<Now, Then>): void;
/** A union may gain members. */
declare function admits<Now, Then extends Now>(): void;

gives<Answer, {
  messages: string[]; toolCalls: number; model?: string; usage?: Usage; raw: unknown;
}>(true);
gives<ArgumentQuestion, {
  name: string; description?: string; default?: string; choices?: readonly string[];
}>(true);
gives<ArgumentSpec, {
  name: string; description?: string;
  strategy: "ask" | "infer" | "infer_from_context" | "optional"; default?: string;
  required: boolean; choices?: string[]; type: "string" | "number" | "boolean" | "list";
  pattern?: Pattern; positional: boolean; line: number;
}>(true);
gives<AvailableMode, { id: string; name: string; description: string; path: string | null }>(true);
gives<CatalogueItem, { name: string; description: string; path: string }>(true);
takes<Context, { workspace: Workspace; interaction: Interaction; signal: AbortSignal }>(true);
takes<ErrorDetails, { path?: string; line?: number; hint?: string }>(true);
gives<Finding, { path: string; line: number; severity: string; message: string }>(true);
takes<GitState, {
  branch: string; mainBranch: string; status: string; recentCommits: string;
}>(true);
takes<Interaction, {
  note(message: string): void; warn(message: string): void;
  askArgument?(question: ArgumentQuestion, signal: AbortSignal): Promise<string>;
  askTrust?(items: readonly TrustItem[], signal: AbortSignal): Promise<boolean>;
  askPermission?(request: PermissionRequest, signal: AbortSignal): Promise<boolean>;
  waitForUser?(message: string, signal: AbortSignal): Promise<void>;
}>(true);
gives<Interpolated, { text: string; faults: TemplateFault[] }>(true);
takes<MemoryFile, { path: string; scope: "local" | "project" | "parent"; text: string }>(true);
gives<Mode, {
  id: string; name: string; description: string; file: SourceFile;
  prompt?: { name: string; line: number };
}>(true);
gives<Pattern, { written: string; regex: RegExp; path: string; line: number }>(true);
gives<PermissionRequest, {
  id: string; tool: string; kind: ToolKind; title: string; input: unknown;
}>(true);
gives<PreparedRun, {
  label: string; texts: string[]; bodies: string[]; skipped?: string;
  variables: ReadonlyMap<string, Variable>; options: RunOptions;
}>(true);
gives<Problem, {
  path: string; line: number; severity: "error" | "warning"; message: string;
}>(true);
gives<PromptLocation, { name: string; kind: "command" | "workflow" }>(true);
gives<PromptSummary, {
  name: string; kind: "command" | "workflow"; description: string; path: string;
  origin: Origin; args: ArgumentSpec[]; argumentHint?: string; modelMayInvoke: boolean;
  userMayInvoke: boolean; error?: lib.PromptRunError;
}>(true);
gives<Redacted, { text: string; count: number }>(true);
takes<Request, {
  name: string; words?: readonly string[]; line?: string;
  variables?: Readonly<Record<string, string>>; stdin?: string;
  readStdin?: () => Promise<string | undefined>; conversation?: readonly Turn[];
  caller?: "user" | "model"; step?: boolean; via?: SourceFile; renderOnly?: boolean;
  inherited?: { agent?: string; mode?: string }; optionNames?: readonly string[];
  options?: RunOptions;
}>(true);
takes<RunOptions, {
  agent?: string; model?: string; access?: Access; mode?: string; maxTurns?: number;
  timeoutMs?: number; verbose?: boolean; gate?: boolean; dryRun?: boolean; cache?: boolean;
  redact?: boolean; tokenBudget?: number; maxParts?: number; maxSteps?: number;
  failOpen?: boolean; historyTurns?: number; history?: boolean; system?: SystemChoice;
}>(true);
gives<RunResult, {
  text: string; verdict: "pass" | "fail" | null; ended: boolean; agent: string | null;
  model: string | null; sessionId: string | null; usage: Usage | null; durationMs: number;
  cached: boolean; skipped?: "empty" | "outage"; error?: lib.PromptRunError; raw: unknown;
}>(true);
takes<SessionFacts, { agent: string; model?: string; access?: Access }>(true);
takes<SessionStart, {
  turns?: readonly Turn[]; mcpServers?: readonly McpServer[]; oneTurn?: boolean;
}>(true);
gives<SourceFile, { path: string; origin: Origin; read(): string }>(true);
takes<SubagentDefinition, { prompt: string; skills?: readonly string[] }>(true);
takes<SystemChoice, {
  text?: string; subagent?: string; preset?: "default"; append?: string;
  enable?: readonly string[]; tools?: readonly string[]; scratchpad?: string;
  mcpServers?: readonly string[]; outputStyle?: string; catalog?: string;
}>(true);
takes<SystemConfig, {
  agent?: AgentKind; model?: string; access?: Access; tools?: readonly string[]; cwd?: string;
  os?: string; shell?: string; version?: string; sessions?: boolean; sessionsDir?: string;
  memory?: boolean; learningMode?: boolean; planMode?: boolean; hooks?: boolean;
  scratchpadDir?: string; git?: GitState; mcpServers?: readonly string[];
  slashCommands?: readonly string[]; memoryFiles?: readonly MemoryFile[]; outputStyle?: string;
  agentType?: string | SubagentDefinition; raw?: string; preset?: "default"; mode?: string;
  append?: string; catalog?: string;
}>(true);
gives<SystemContext, { dryRun?: boolean }>(true);
gives<SystemPart, {
  id: string; included: boolean; reason: string; tokens: number; text: string;
}>(true);
gives<SystemPrompt, {
  text: string; tokens: number; parts: SystemPart[]; warnings: string[];
}>(true);
takes<SystemTarget, { agent: AgentKind; access?: Access; model?: string }>(true);
gives<TemplateFault, { offset: number; message: string }>(true);
gives<ToolDescription, { name: string; description: string }>(true);
gives<TrustItem, { path: string; summary: string; content: string }>(true);
takes<Turn, { role: "user" | "assistant"; text: string }>(true);
gives<Usage, { input_tokens: number; output_tokens: number; cost_usd?: number }>(true);
gives<Variable, { value: unknown }>(true);
gives<Workspace, {
  cwd: string; home: string | undefined; env: Environment; root: string;
  gitRoot: string | undefined;
}>(true);
gives<PromptLocation, SourceFile>(true);
gives<SystemContext, Context>(true);
gives<Workspace["sources"], { root: string; cwd: string; ref?: string }>(true);
gives<lib.PromptRunError, { kind: ErrorKind; details: ErrorDetails; message: string }>(true);
gives<lib.AgentError, { reason: AgentFailure; raw: unknown }>(true);
gives<lib.InterruptedError, { signal: SignalName }>(true);
gives<lib.SharedSession, {
  owner: PreparedRun | undefined; start: SessionStart; turns: Turn[]; agentName: string;
  mode: string | undefined; id: string | undefined; close(): Promise<void>;
  availableModes(context: Context): Promise<AvailableMode[]>;
  setMode(id: string | undefined, context: Context): Promise<void>;
  record(call: string, answer: string, sent?: string): void;
}>(true);

type On<Type> = Extract<RunEvent, { type: Type }>;
type Status = "started" | "completed" | "failed";
gives<On<"text">, { text: string }>(true);
gives<On<"thought">, { text: string }>(true);
gives<On<"retry">, { message: string; reset: boolean }>(true);
gives<On<"tool">, {
  id: string; name: string; kind: ToolKind; title: string; status: Status; input?: unknown;
  output?: string;
}>(true);
gives<On<"permission">, { tool: string; title: string; granted: boolean; needs: Access }>(true);
gives<On<"usage">, { usage: Usage }>(true);
gives<On<"warning">, { message: string }>(true);
gives<On<"start">, { agent: string; part: number; parts: number }>(true);
gives<On<"state">, { name: string; status: Status; durationMs?: number }>(true);
gives<On<"result">, { result: RunResult }>(true);

admits<AgentEvent, { type: "done"; answer: Answer } | On<"text" | "thought" | "tool" | "usage">>();
admits<keyof PreparedRun, "prompt" | "session">();
admits<Access, "none" | "read" | "edit" | "all">();
admits<AgentFailure, "missing" | "signed-out" | "outage" | "too-large" | "too-old" | "empty" |
  "cut-short" | "max-turns" | "died" | "other">();
admits<AgentKind, "gemini" | "claude" | "command" | "acp">();
admits<Dialect, "markdown" | "javascript">();
admits<Environment, Readonly<Record<string, string>>>();
admits<ErrorKind, "usage" | "prompt" | "context" | "trust" | "agent" | "no-verdict" | "timeout" |
  "interrupted">();
admits<McpServer, { name: string; command: string; args: string[]; env: Record<string, string> } |
  { name: string; type: "http" | "sse"; url: string; headers: Record<string, string> }>();
admits<Origin, "built-in" | "user" | "project">();
admits<ReminderVariables, Readonly<Record<string, string | number>>>();
admits<SignalName, "SIGHUP" | "SIGINT" | "SIGPIPE" | "SIGTERM">();
admits<ToolKind, "read" | "search" | "edit" | "execute" | "fetch" | "other">();
admits<Variable["source"], "given" | "stdin" | "asked" | "provider" | "conversation" | "default" |
  "model" | "blank">();
admits<Variables, Readonly<Record<string, unknown>>>();

type Events = AsyncGenerator<RunEvent>;
export const calls: {
  AgentError: new (reason: AgentFailure, message: string, more?: { hint?: string; raw?: unknown }) =>
    lib.PromptRunError;
  InterruptedError: new (signal: SignalName) => lib.PromptRunError;
  PromptRunError: new (kind: ErrorKind, message: string, details?: ErrorDetails) => Error;
  SharedSession: { around: (prepared: PreparedRun, start: SessionStart) => lib.SharedSession };
  assembleSystemPrompt: (config: SystemConfig, context?: SystemContext) => Promise<SystemPrompt>;
  describeError: (error: unknown) => string;
  describeTools: (config: SystemConfig, context?: SystemContext) => Promise<ToolDescription[]>;
  estimateTokens: (text: string) => number;
  execute: (prepared: PreparedRun, context: Context, shared?: lib.SharedSession) => Events;
  executeMessage: (text: string, context: Context, shared: lib.SharedSession, run?: PreparedRun) =>
    Events;
  findMode: (workspace: Workspace, id: string) => Promise<Mode | undefined>;
  findPrompt: (workspace: Workspace, name: string) => PromptLocation;
  findingsIn: (text: string) => Finding[];
  interpolate: (template: string, variables: Variables, dialect: Dialect) => Interpolated;
  joinMemoryFiles: (files: readonly MemoryFile[]) => string;
  listCatalogue: (kind: "subagent" | "reminder" | "part", workspace?: Workspace, catalog?: string) =>
    Promise<CatalogueItem[]>;
  listModes: (workspace: Workspace) => Promise<{ modes: Mode[]; problems: Problem[] }>;
  loadMemoryFiles: (context: SystemContext, config?: { agent?: AgentKind }) => Promise<MemoryFile[]>;
  openWorkspace: (place: { cwd: string; env: Environment }) => Workspace;
  prepare: (request: Request, context: Context, location?: PromptLocation) => Promise<PreparedRun>;
  redact: (text: string) => Redacted;
  renderMode: (mode: Mode, facts: SessionFacts, context: Context) => Promise<string>;
  renderReminder: (id: string, variables?: ReminderVariables, workspace?: Workspace) =>
    Promise<string>;
  resultOf: (events: AsyncIterable<RunEvent>, onEvent?: (event: RunEvent) => void | Promise<void>) =>
    Promise<RunResult>;
  runRequest: (request: Request, context: Context, shared?: lib.SharedSession) => Events;
  succeeded: (result: RunResult) => boolean;
  summarizePrompts: (workspace: Workspace) => Promise<PromptSummary[]>;
  systemConfigFor: (choice: SystemChoice, target: SystemTarget, context: SystemContext) =>
    Promise<SystemConfig>;
  validate: (config: SystemConfig, maxTokens: number, context?: SystemContext) =>
    Promise<SystemPrompt>;
} = lib;
`;

Deno.test("a program written for the released types still compiles", async () => {
  await using project = await scratchProject({ git: false });
  const entry = import.meta.resolve("../../lib/mod.ts");
  project.write({ "consumer.ts": CONSUMER.replaceAll("@prompt-run/prompt-run", entry) });
  const { code, stderr } = await project.exec(
    [Deno.execPath(), "check", "--config", join(REPOSITORY, "deno.json"), "consumer.ts"],
    { env: { ...denoVariables(), NO_COLOR: "1" } },
  );
  assertEquals(code, 0, stderr);
});
