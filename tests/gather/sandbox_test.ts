import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { join } from "@std/path";
import { configOf } from "../review/support.ts";
import { BINARY } from "../support/product.ts";
import { errorOf, FOLDER, projectWith, providers, valuesOf } from "./custom_support.ts";

const OUTSIDE = { "../outside.json": '{"word": "outside"}' };

/** A server on loopback that counts its requests. */
function serve(body: string) {
  let requests = 0;
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, () => {
    requests++;
    return new Response(body, { headers: { "content-type": "text/javascript" } });
  });
  const host = `127.0.0.1:${server.addr.port}`;
  return { host, requests: () => requests, [Symbol.asyncDispose]: () => server.shutdown() };
}

const REACHES = [
  [
    "a file outside",
    "read",
    `JSON.parse(Deno.readTextFileSync("BASE/outside.json")).word`,
    "outside",
  ],
  ["an import outside", "read", `(await import("../../../outside.json")).default.word`, "outside"],
  ["a write", "write", `(Deno.writeTextFileSync("BASE/project/made", "x"), "wrote")`, "wrote"],
  ["the environment", "env", `Deno.env.get("TOKEN")`, "from env"],
  ["a connection", "net", `await (await fetch("http://HOST/")).text()`, "served"],
  ["a subprocess", "run", `new Deno.Command("true").outputSync().success`, true],
] as const;

for (const [what, permission, expression, expected] of REACHES) {
  Deno.test(`${what} is refused until the line in the denial is granted and trusted`, async () => {
    await using server = serve("served");
    await using project = await projectWith({ "p.ts": "" }, OUTSIDE);
    project.env.TOKEN = "from env";
    const code = expression.replace("BASE", project.base).replace("HOST", server.host);
    project.write(providers({ "p.ts": `\nexport default async () => ({ got: ${code} });` }));
    const denial = await errorOf(project, "p");
    assertStringIncludes(denial, `Provider "p" was denied ${permission} access to`);
    project.write({ "prompts/prompt_config.json": `{${/"providers".*/.exec(denial)![0]}}` });
    assertStringIncludes(await errorOf(project, "p"), `runs with ${permission} (`);
    assertEquals([server.requests(), project.exists("made")], [0, false]);
    assertEquals(await valuesOf(project, "p --trust"), { got: expected });
  });
}

Deno.test("no other way leads out of the sandbox", async () => {
  await using server = serve("export default 1");
  await using project = await projectWith({ "p.js": "" }, OUTSIDE);
  const outside = join(project.base, "outside.json");
  const json = `"file://${outside}", { with: { type: "json" } }`;
  const nested = `import x from "file://${outside}" with { type: "json" };`;
  const attempts = [
    `fs.readFileSync("${outside}")`,
    `fs.readFileSync("../outside.json")`,
    `fs.writeFileSync("made", "x")`,
    `Deno.readTextFileSync("/proc/self/environ")`,
    `process.env.HOME.length`,
    `(await import("node:child_process")).execFileSync("true")`,
    `(await import("node:module")).createRequire(import.meta.url)("${outside}")`,
    `await import(${json})`,
    `await import("${outside}".trim())`,
    `await eval(${JSON.stringify(`import(${json})`)})`,
    `await eval('import("data:text/javascript,${encodeURIComponent(nested)}")')`,
    `await eval('import("http://${server.host}/x.js")')`,
    `await fetch("file://${outside}")`,
    `await caches.open("x")`,
  ];
  const code = attempts.map((attempt, index) => `try { ${attempt}; got.push(${index}) } catch {}`);
  project.write(providers({
    "p.js": `import fs from "node:fs"; const got = [];\n${
      code.join("\n")
    }\nexport default { got };`,
  }));
  project.write(configOf({ providers: { p: { permissions: { read: [], net: [], run: false } } } }));
  assertEquals([await valuesOf(project, "p"), server.requests()], [{ got: [] }, 0]);
});

Deno.test("a static import, or a provider that is a link, does not reach outside", async () => {
  await using project = await projectWith({
    "p.ts": '\nimport x from "../../../outside.json" with { type: "json" };\nexport default x;',
    "q.ts": 'import x from "npm:left-pad"; export default { x };',
  }, { ...OUTSIDE, "../outside.ts": "export default {}" });
  assertStringIncludes(await errorOf(project, "p"), 'p.ts:2: Provider "p" was denied read access');
  assertStringIncludes(await errorOf(project, "q"), 'but not "npm:left-pad"');
  Deno.symlinkSync(join(project.base, "outside.ts"), project.path(FOLDER, "linked.ts"));
  assertStringIncludes(await errorOf(project, "linked --trust"), "was denied read access");
});

Deno.test("a link that leads outside needs trust, and again when it is changed", async () => {
  const reader = 'export default () => JSON.parse(Deno.readTextFileSync("deep/link"))';
  await using project = await projectWith({ "p.ts": reader }, { ...OUTSIDE, "deep/in": "{}" });
  const linkTo = (target: string) => project.exec(["ln", "-sf", target, "deep/link"]);
  await linkTo("in");
  assertEquals(await valuesOf(project, "p"), {});
  await linkTo("../../outside.json");
  assertStringIncludes(await errorOf(project, "p"), "deep/link: is a link by which providers can");
  assertEquals(await valuesOf(project, "p --trust"), { word: "outside" });
  await linkTo("../../home/not-there-yet");
  assertStringIncludes(await errorOf(project, "p"), "not trusted");
});

Deno.test("a link inside the project cannot be climbed out of", async () => {
  const climber = 'export default () => JSON.parse(Deno.readTextFileSync("self/../outside.json"))';
  await using project = await projectWith({ "p.ts": climber }, OUTSIDE);
  Deno.symlinkSync(".", project.path("self"));
  const error = await errorOf(project, "p");
  // Deno 2 takes ".." off the name first. The offline binary's runtime does not.
  assert(/No such file/.test(error) || BINARY && /by way of "\.\."/.test(error), error);
});

Deno.test("trust covers the code, its imports and its grants", async () => {
  await using project = await projectWith({
    "p.ts":
      'import { name } from "../../tools/name.ts";\nexport default { got: Deno.env.get(name) }',
  }, { "tools/name.ts": 'export const name = "HOME";' });
  const grant = (...env: string[]) => configOf({ providers: { p: { permissions: { env } } } });
  project.write(grant("HOME"));
  assertStringIncludes((await project.run(["--trust"])).stdout, "and imports tools/name.ts");
  assertEquals(await valuesOf(project, "p"), { got: project.home });
  for (const path of [`${FOLDER}/p.ts`, "tools/name.ts", "prompts/prompt_config.json"]) {
    const approved = project.read(path);
    project.write(path.endsWith(".ts") ? { [path]: `${approved};` } : grant("HOME", "PATH"));
    assertStringIncludes(await errorOf(project, "p"), "not trusted");
    project.write({ [path]: approved });
  }
});

Deno.test("the user's grants reach the user's provider, and never the project's", async () => {
  await using project = await projectWith({});
  const code = providers({ "p.ts": 'export default { got: Deno.env.get("HOME") }' });
  const config = { providers: { p: { timeout: "2m", permissions: { env: ["HOME"] } } } };
  project.writeHome({ ...code, ".prompt-run/prompt_config.json": JSON.stringify(config) });
  assertEquals(await valuesOf(project, "p"), { got: project.home });
  project.write(code);
  assertStringIncludes(await errorOf(project, "p --trust"), 'was denied env access to "HOME"');
});
