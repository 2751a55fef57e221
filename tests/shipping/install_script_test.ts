import { assert, assertEquals, assertMatch } from "@std/assert";
import { sha256 } from "../../lib/base/mod.ts";
import { REPOSITORY } from "../support/product.ts";
import { programPath, type Project, scratchProject } from "../support/project.ts";

const ARCHIVE = "prompt-run-9.9.9-linux-x64.tar.gz";
const INSTALLED = "../home/.local/bin/prompt-run";

/** A folder like a release's, around a small stand-in for the binary. */
async function release(program = "#!/bin/sh\necho prompt-run 9.9.9\n") {
  const project = await scratchProject({ git: false, files: { "prompt-run": program } });
  project.allow(programPath("sha256sum") ? "sha256sum" : "shasum");
  await project.exec(["tar", "-czf", ARCHIVE, "prompt-run"]);
  const sum = await sha256(Deno.readFileSync(project.path(ARCHIVE)));
  project.write({ SHA256SUMS: `${"0".repeat(64)}  other.tar.gz\n${sum}  ${ARCHIVE}\n` });
  return project;
}

const install = (project: Project, ...args: string[]) =>
  project.exec(["sh", `${REPOSITORY}/install.sh`, ...args]);

Deno.test("install.sh installs from a path, in the home or under --prefix", async () => {
  await using project = await release();
  assertMatch((await install(project, ARCHIVE)).stdout, /Installed prompt-run 9.9.9[^]*to PATH/);
  assertEquals(project.read(INSTALLED), project.read("prompt-run"));

  const sum = project.read("SHA256SUMS").split("\n")[1]!.slice(0, 64).toUpperCase();
  Deno.removeSync(project.path("SHA256SUMS"));
  const { code } = await install(project, "--prefix", "my tools", `--sha256=${sum}`, ARCHIVE);
  assertEquals(code, 0);
  assertEquals((await project.shell("ls -A 'my tools/bin'")).stdout, "prompt-run\n");
});

Deno.test("install.sh installs from a URL", { ignore: !programPath("curl") }, async () => {
  await using project = await release();
  project.allow("curl");
  await using server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, (request) => {
    const name = new URL(request.url).pathname.replace("/v9/", "");
    return project.exists(name)
      ? new Response(Deno.readFileSync(project.path(name)))
      : new Response(null, { status: 404 });
  });
  const folder = `http://127.0.0.1:${server.addr.port}/v9`;
  assertMatch((await install(project, `${folder}/missing.tar.gz`)).stderr, /Cannot get/);
  assertEquals((await install(project, `${folder}/${ARCHIVE}`)).code, 0);
  assert(project.exists(INSTALLED));
});

Deno.test("install.sh keeps the old program unless the new one is sound", async () => {
  await using project = await release("#!/bin/sh\nexit 126\n");
  project.write({ [INSTALLED]: "old" });
  const refuses = async (message: RegExp) => {
    const { code, stderr } = await install(project, ARCHIVE);
    assertEquals(code, 1);
    assertMatch(stderr, message);
    assertEquals((await project.shell("cd ~/.local/bin; ls -A; cat *")).stdout, "prompt-run\nold");
  };
  await refuses(/does not run/);
  Deno.writeTextFileSync(project.path(ARCHIVE), "tampered", { append: true });
  await refuses(/checksum of .* is \w+, not/);
  project.write({ SHA256SUMS: "" });
  await refuses(/does not list/);
  Deno.removeSync(project.path("SHA256SUMS"));
  await refuses(/--sha256/);
});

Deno.test("install.sh picks this machine's archive from a release", async () => {
  await using project = await release();
  project.addProgram("uname", "echo Linux x86_64");
  assertEquals((await install(project, `${project.dir}/`)).code, 0);
  assert(project.exists(INSTALLED));
  project.addProgram("uname", "echo Darwin arm64");
  assertMatch((await install(project, ".")).stderr, /has no archive for macos-arm64/);
});
