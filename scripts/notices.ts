// The licences of the libraries in the binary, read from the packages that the source imports.
import { join } from "@std/path";
import { entriesOf, filesBelow } from "../lib/base/mod.ts";
import { quietly, ROOT, withTempFolder } from "./support.ts";

interface Package {
  name: string;
  version: string;
  localPath: string;
  dependencies: string[];
}

interface Graph {
  modules: { npmPackage?: string }[];
  npmPackages: Record<string, Package>;
}

interface Notice {
  title: string;
  licence: string;
  /** Blank where the package ships no licence file. */
  text: string;
  copyrights: string[];
}

const LICENCE_FILE = /^(licen[cs]e|copying|notice)\b/i;
const COPYRIGHT = /^[/* ]*(Copyright\b.*)/gm;
/** How a bundler marks a library that a package carries inside its own files. */
const INLINED = /^\/\/#region .*node_modules\/\.pnpm\/(@?[^@/]+@[^_/]+)/gm;

const RUNTIME: Notice = {
  title: "Deno, the runtime",
  licence: "MIT",
  text: "",
  copyrights: [
    "Copyright the Deno authors",
    "It holds V8 and Rust crates under their own licences: see https://github.com/denoland/deno",
  ],
};

async function graphOf(...args: string[]): Promise<Graph> {
  await quietly([Deno.execPath(), "cache", ...args]);
  return JSON.parse(await quietly([Deno.execPath(), "info", "--json", ...args]));
}

/** The packages that a graph's own modules import, and with `deep` all that those depend on. */
function packagesOf({ modules, npmPackages }: Graph, { deep }: { deep: boolean }): Package[] {
  const ids = new Set(modules.flatMap(({ npmPackage }) => npmPackage ?? []));
  // A set's iteration takes in what is added meanwhile.
  for (const id of deep ? ids : []) npmPackages[id]?.dependencies.forEach((each) => ids.add(each));
  return [...ids].flatMap((id) => npmPackages[id] ?? []);
}

function inScripts({ localPath }: Package, pattern: RegExp): string[] {
  const found = filesBelow(localPath).filter((path) => /\.m?js$/.test(path))
    .flatMap((path) => [...Deno.readTextFileSync(join(localPath, path)).matchAll(pattern)]);
  return [...new Set(found.map((match) => match[1] ?? ""))].sort();
}

function inlinedIn(packages: Package[]): Promise<Package[]> {
  const imports = packages.flatMap((each) => inScripts(each, INLINED))
    .map((id) => `import "npm:${id.replace(/^(@[^+]+)\+/, "$1/")}";\n`);
  return withTempFolder(async (folder) => {
    const entry = join(folder, "inlined.js");
    await Deno.writeTextFile(entry, imports.join(""));
    return packagesOf(await graphOf("--no-config", "--no-lock", entry), { deep: false });
  });
}

function noticeOf(found: Package): Notice {
  const read = (name: string): string => Deno.readTextFileSync(join(found.localPath, name)).trim();
  const { license, author } = JSON.parse(read("package.json"));
  const text = entriesOf(found.localPath).filter(({ name }) => LICENCE_FILE.test(name))
    .map(({ name }) => read(name)).join("\n\n");
  const credit = author ? [`By ${author.name ?? author}`] : [];
  const copyrights = text ? [] : [...credit, ...inScripts(found, COPYRIGHT)];
  return { title: `${found.name} ${found.version}`, licence: license, text, copyrights };
}

/** The terms of a licence, for a package that only names it. */
function termsOf({ title, licence }: Notice, all: Notice[]): string {
  const own = Deno.readTextFileSync(join(ROOT, "LICENSE"));
  const apache = all.map(({ text }) =>
    /^Apache License\s[^]*END OF TERMS AND CONDITIONS/.exec(text)
  );
  const terms = {
    "MIT": own.slice(own.indexOf("Permission is")).trim(),
    "Apache-2.0": apache.find(Boolean)?.[0],
  }[licence];
  if (terms === undefined) throw new Error(`Cannot find the licence text of ${title} (${licence})`);
  return terms;
}

/** The text of the notices file. It throws where a library's terms cannot be found. */
export async function thirdPartyNotices(): Promise<string> {
  const imported = packagesOf(await graphOf(join(ROOT, "main.ts")), { deep: true });
  const notices = [...imported, ...await inlinedIn(imported)].map(noticeOf)
    .sort((a, b) => a.title < b.title ? -1 : 1);
  const sections = [RUNTIME, ...notices].map((notice) => {
    const { title, licence, text, copyrights } = notice;
    const body = text || `${copyrights.join("\n")}\n\n${termsOf(notice, notices)}`;
    return `${"=".repeat(80)}\n${title} (${licence})\n\n${body}\n`;
  });
  const lead = "prompt-run is built from these works, and holds all or part of most of them.\n";
  return [lead, ...new Set(sections)].join("\n");
}
