import { assertEquals, assertMatch } from "@std/assert";
import { entriesOf, sha256 } from "../../lib/base/mod.ts";
import { REPOSITORY } from "../support/product.ts";
import { scratchProject } from "../support/project.ts";

Deno.test("install.ps1 installs a release's archive, unless its checksum is wrong", async () => {
  await using project = await scratchProject({
    git: false,
    files: { "prompt-run.exe": "#!/bin/sh\necho prompt-run 9.9.9\n" },
  });
  project.allow("pwsh");
  const archive = "prompt-run-9.9.9-windows-x64.tar.gz";
  await project.exec(["tar", "-czf", archive, "prompt-run.exe"]);
  project.write({
    SHA256SUMS: `${await sha256(Deno.readFileSync(project.path(archive)))}  ${archive}\n`,
  });
  const env = {
    POWERSHELL_TELEMETRY_OPTOUT: "1",
    POWERSHELL_UPDATECHECK: "Off",
    DOTNET_SYSTEM_GLOBALIZATION_INVARIANT: "1",
  };
  const install = (...args: string[]) =>
    project.exec(
      ["pwsh", "-NoProfile", "-File", `${REPOSITORY}/install.ps1`, project.dir, ...args],
      { env },
    );
  assertMatch((await install("-Sha256", "0".repeat(64))).stderr, /The checksum of/);
  assertEquals(entriesOf(`${project.home}/.local/bin`), []);
  const { stdout, stderr } = await install();
  assertMatch(stdout, /Installed prompt-run 9.9.9/, stderr);
  assertEquals(entriesOf(`${project.home}/.local/bin`).map(({ name }) => name), ["prompt-run.exe"]);
});
