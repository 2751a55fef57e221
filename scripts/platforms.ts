// Running tests on another platform's Deno, under an emulator. It takes root on Debian or Ubuntu.
import { join } from "@std/path";
import { count, definedIn, remove } from "../lib/base/mod.ts";
import { quoteWords } from "../lib/process/mod.ts";
import { denoVariables } from "../tests/support/product.ts";
import { NPM } from "../tests/support/real_agents.ts";
import { denoTest, type Tally } from "./suite.ts";
import { cachedTool, locate, quietly, ROOT, say, withTempFolder } from "./support.ts";
import pins from "../tests/support/clis/package.json" with { type: "json" };

/** A platform that can be emulated here. */
export interface Platform {
  /** Why a test file with this text cannot run there, if it cannot. */
  obstacle(text: string): string | undefined;
  /** Sets the emulator up, and gives the command that stands for `deno`. */
  prepare(scratch: string): Promise<string[]>;
}

const ARM_LIBRARIES = "/usr/aarch64-linux-gnu";
/** How the kernel knows an arm64 program, and which bits of that it ignores. */
const ARM_ELF =
  String.raw`\x7fELF\x02\x01\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\x02\x00\xb7\x00:` +
  String.raw`\xff\xff\xff\xff\xff\xff\xff\x00\xff\xff\xff\xff\xff\xff\xff\xff\xfe\xff\xff\xff`;

async function aptInstall(...packages: string[]): Promise<void> {
  if (await quietly(["dpkg", "--status", ...packages]).catch(() => false)) return;
  if (Deno.uid() !== 0) throw new Error(`This needs root, and the packages ${packages.join(" ")}`);
  await quietly(["apt-get", "update"]);
  await quietly(["apt-get", "install", "--yes", "--no-install-recommends", ...packages]);
}

/** The folder of an npm package that was built for another platform. */
async function foreignPackage(name: string, version: string): Promise<string> {
  const folder = await cachedTool(`${name.split("/").at(-1)}-${version}`, async (folder) => {
    await Deno.mkdir(folder);
    const archive = await quietly([
      Deno.execPath(),
      ...NPM,
      "pack",
      "--silent",
      `${name}@${version}`,
    ], { cwd: folder });
    await quietly(["tar", "-xzf", archive.trim()], { cwd: folder });
    remove(join(folder, archive.trim()));
  });
  return join(folder, "package");
}

/** Debian 13, since no older Wine can load Deno. */
function wineRoot(): Promise<string> {
  return cachedTool("wine-trixie", async (root) => {
    await aptInstall("debootstrap");
    await quietly(["debootstrap", "--variant=minbase", "trixie", root]);
    await quietly([
      "chroot",
      root,
      "apt-get",
      "install",
      "--yes",
      "--no-install-recommends",
      "wine",
      "wine64",
    ]);
  });
}

const windows: Platform = {
  obstacle: (text) =>
    /\/(project|terminal|real_agents)\.ts"|\/support\.ts|harness\.ts|Deno\.Command/.test(text)
      ? "they need git and a POSIX shell, which Wine lacks"
      : undefined,
  async prepare(scratch) {
    const root = await wineRoot();
    const shared = {
      "/source": ROOT,
      "/scratch": scratch,
      "/deno": await foreignPackage("@deno/win32-x64", Deno.version.deno),
      "/claude": await foreignPackage(
        "@anthropic-ai/claude-code-win32-x64",
        pins.dependencies["@anthropic-ai/claude-code"],
      ),
      "/dev": "/dev",
    };
    const { DENO_DIR = "", NPM_CONFIG_REGISTRY } = denoVariables();
    await Deno.mkdir(join(scratch, "cache"));
    await quietly(["cp", "-a", join(DENO_DIR, "npm"), join(scratch, "cache")]);
    const variables = Object.entries(definedIn({
      PATH: "/usr/bin:/bin",
      HOME: "/root",
      LANG: "C.UTF-8",
      NO_COLOR: "1",
      XDG_RUNTIME_DIR: "/scratch",
      WINEDEBUG: "-all",
      WINEDLLOVERRIDES: "mscoree=;mshtml=",
      DENO_DIR: "Z:\\scratch\\cache",
      DENO_NO_UPDATE_CHECK: "1",
      NPM_CONFIG_REGISTRY,
      PROMPT_RUN_TEST_CLAUDE: "Z:\\claude",
    })).map((pair) => pair.join("="));
    const mounts = Object.entries(shared).map(([inside, outside]) =>
      `mkdir -p ${quoteWords([root + inside])} && mount --rbind ${
        quoteWords([outside, root + inside])
      }`
    );
    // Wine's services would inherit our pipe and hold it open, so they are started first, without it.
    const inside =
      'cd /source && { wineserver -p; wine cmd /c exit; } >/dev/null 2>&1; wine /deno/deno.exe "$@" 2>&1 | cat';
    const enter = quoteWords([
      "chroot",
      root,
      "env",
      "-i",
      ...variables,
      "bash",
      "-o",
      "pipefail",
      "-c",
      inside,
      "deno",
    ]);
    // The namespaces take the mounts and every process with them when the tests end.
    const script = [
      ...mounts,
      `mount -t proc proc ${quoteWords([`${root}/proc`])}`,
      `exec ${enter} "$@"`,
    ].join(" && ");
    return ["unshare", "--mount", "--pid", "--fork", "--kill-child", "sh", "-c", script, "deno"];
  },
};

const linuxArm64: Platform = {
  obstacle: (text) =>
    /\.(run|spawn|spawnRaw|shell|exec|start)\(|support\/(terminal|real_agents)\.ts|\/support\.ts|harness\.ts|acp_client\.ts|Deno\.execPath/
        .test(text)
      ? "they start prompt-run or an agent many times, at seconds each under QEMU"
      : undefined,
  async prepare() {
    await aptInstall("qemu-user-static", "libc6-arm64-cross", "libgcc-s1-arm64-cross");
    const deno = join(await foreignPackage("@deno/linux-arm64-glibc", Deno.version.deno), "deno");
    await Deno.chmod(deno, 0o755);
    // Deno starts itself again, so the kernel must know the format. That holds in this namespace alone.
    const script = [
      "mount -t binfmt_misc none /proc/sys/fs/binfmt_misc",
      `printf %s ':arm64:M::${ARM_ELF}:${
        locate("qemu-aarch64-static")
      }:F' > /proc/sys/fs/binfmt_misc/register`,
      `QEMU_LD_PREFIX=${ARM_LIBRARIES} exec "$@"`,
    ].join(" && ");
    return ["unshare", "--user", "--map-root-user", "--mount", "sh", "-c", script, "sh", deno];
  },
};

const PLATFORMS = new Map([["windows", windows], ["linux-arm64", linuxArm64]]);

/** Runs those of `files` that can run on a platform, and names the rest. */
export async function testOn(
  name: string,
  files: readonly string[],
  options: readonly string[],
): Promise<Tally> {
  const platform = PLATFORMS.get(name);
  if (platform === undefined) {
    throw new Error(
      `Cannot use "${name}" for --platform: write ${[...PLATFORMS.keys()].join(" or ")}`,
    );
  }
  const byObstacle = Map.groupBy(
    files,
    (file) =>
      file.startsWith("tests/platform/")
        ? undefined
        : platform.obstacle(Deno.readTextFileSync(join(ROOT, file))),
  );
  for (const [obstacle, skipped] of byObstacle) {
    if (obstacle) {
      say(
        `Skipping ${count(skipped.length, "file")}, since ${obstacle}:\n  ${skipped.join("\n  ")}`,
      );
    }
  }
  const runnable = byObstacle.get(undefined);
  if (runnable === undefined) throw new Error(`None of these tests can run on ${name}`);
  return await withTempFolder(async (scratch) =>
    await denoTest(["--no-check", "--cached-only", ...options, ...runnable], {
      PROMPT_RUN_BINARY: "",
    }, await platform.prepare(scratch))
  );
}
