// deno task release [--offline] [--output DIR]
import { basename, join } from "@std/path";
import { sha256, VERSION } from "../lib/base/mod.ts";
import { type Build, compile } from "./compile.ts";
import { thirdPartyNotices } from "./notices.ts";
import {
  callersPath,
  main,
  quietly,
  ROOT,
  say,
  scriptArguments,
  withTempFolder,
} from "./support.ts";

/** Deno's target for each platform that is released. */
const TARGETS: Record<string, string> = {
  "linux-x64": "x86_64-unknown-linux-gnu",
  "linux-arm64": "aarch64-unknown-linux-gnu",
  "macos-x64": "x86_64-apple-darwin",
  "macos-arm64": "aarch64-apple-darwin",
  "windows-x64": "x86_64-pc-windows-msvc",
};
const DOCUMENTS = ["LICENSE", "README.md", "prompt_config.schema.json"];
const NOTICES = "THIRD_PARTY_NOTICES";

/** Builds one platform's binary, packs it into `folder`, and returns the archive's path. */
function pack(platform: string, build: Build, notices: string, folder: string): Promise<string> {
  const program = platform.startsWith("windows") ? "prompt-run.exe" : "prompt-run";
  const archive = join(folder, `prompt-run-${VERSION}-${platform}.tar.gz`);
  return withTempFolder(async (contents) => {
    await compile({ ...build, output: join(contents, program) });
    for (const name of DOCUMENTS) await Deno.copyFile(join(ROOT, name), join(contents, name));
    await Deno.writeTextFile(join(contents, NOTICES), notices);
    await quietly(["tar", "-czf", archive, program, NOTICES, ...DOCUMENTS], {
      cwd: contents,
      // macOS would add a hidden twin of each file.
      env: { COPYFILE_DISABLE: "1" },
    });
    return archive;
  });
}

await main(async () => {
  const { offline, output } = scriptArguments({ boolean: ["offline"], string: ["output"] });
  const platforms = Object.entries(TARGETS)
    .filter(([, target]) => !offline || target === Deno.build.target);
  if (platforms.length === 0) throw new Error(`There is no release for ${Deno.build.target}`);
  const folder = output === undefined ? join(ROOT, "dist", "release") : callersPath(output);
  await Deno.mkdir(folder, { recursive: true });
  const notices = await thirdPartyNotices();
  let sums = "";
  for (const [platform, target] of platforms) {
    const archive = await pack(platform, offline ? { offline } : { target }, notices, folder);
    sums += `${await sha256(await Deno.readFile(archive))}  ${basename(archive)}\n`;
    say(`Packed ${archive}`);
  }
  await Deno.writeTextFile(join(folder, "SHA256SUMS"), sums);
  say(`Wrote ${join(folder, "SHA256SUMS")}`);
});
