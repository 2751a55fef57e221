import { assertEquals } from "@std/assert";
import { dirname, fromFileUrl, join } from "@std/path";
import { filesBelow } from "../../lib/base/mod.ts";

const ROOT = fromFileUrl(new URL("../..", import.meta.url));
/** Each may import those before it. The files at the top of `lib/` come first. */
const ORDER = [
  "lib",
  "process",
  "workspace",
  "providers",
  "prompt",
  "context",
  "agents",
  "system",
  "modes",
  "run",
  "workflows",
  "chat",
  "serve",
  "cli",
];

const sources = new Map(
  ["lib", "providers"].flatMap((top) => filesBelow(join(ROOT, top)).map((name) => `${top}/${name}`))
    .filter((path) => path.endsWith(".ts"))
    .map((
      path,
    ) => [path, Deno.readTextFileSync(join(ROOT, path)).replace(/^\s*(\/\/|\/?\*).*$/gm, "")]),
);

function importsOf(path: string, pattern = /(?:from |import\(?\s*)"(\.[^"]+\.ts)"/g): string[] {
  return [...sources.get(path)?.matchAll(pattern) ?? []].map((match) =>
    join(dirname(path), match[1]!)
  );
}

function layerOf(path: string): string {
  const [top, folder, rest] = path.split("/");
  return top === "lib" && rest !== undefined ? folder! : top!;
}

Deno.test("imports point one way", () => {
  const wrong = [...sources.keys()].filter((path) => path !== "lib/mod.ts").flatMap((path) =>
    importsOf(path).filter((target) => {
      const [from, to] = [ORDER.indexOf(layerOf(path)), ORDER.indexOf(layerOf(target))];
      return from === -1 || to === -1 || to > from;
    }).map((target) => `${path} imports ${target}`)
  );
  assertEquals(wrong, []);
});

Deno.test("no module loads itself in a cycle", () => {
  const done = new Set<string>();
  const visit = (path: string, trail: string[]): void => {
    assertEquals(trail.includes(path) ? [...trail, path] : [], []);
    if (done.has(path)) return;
    for (const target of importsOf(path, /^(?:import|export) (?!type )[^;]*?"(\.[^"]+\.ts)";/gm)) {
      visit(target, [...trail, path]);
    }
    done.add(path);
  };
  for (const path of sources.keys()) visit(path, []);
});

Deno.test("only the front ends touch the process's own state", () => {
  // The sandbox is a process of its own, and so a front end too.
  const isFrontEnd = /^lib\/(cli|serve)\/|^lib\/context\/sandbox/;
  const touching = [...sources].filter(([path, text]) =>
    !isFrontEnd.test(path) &&
    /Deno\.(args|exit|cwd|chdir|env|stdin|stdout|stderr)\b|\bconsole\./.test(text)
  );
  assertEquals(touching.map(([path]) => path), []);
});

Deno.test("every module is used", () => {
  const entries = [
    "main.ts",
    "lib/mod.ts",
    "lib/std.d.ts",
    "lib/cli/main.ts",
    "lib/context/sandbox_host.ts",
    "lib/serve/gemini_hook.ts",
  ];
  const used = new Set([...entries, ...[...sources.keys()].flatMap((path) => importsOf(path))]);
  assertEquals([...sources.keys()].filter((path) => !used.has(path)), []);
});
