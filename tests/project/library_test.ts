import { assertEquals } from "@std/assert";
import { join } from "@std/path";
import { denoVariables, REPOSITORY } from "../support/product.ts";
import { scratchProject } from "../support/project.ts";

/** A project of its own that holds the files of the manual's page on the library. */
async function consumer() {
  const project = await scratchProject({ env: { ...denoVariables(), NO_COLOR: "1" } });
  const page = Deno.readTextFileSync(join(REPOSITORY, "docs/library.md"));
  for (const [, path, text] of page.matchAll(/^```\w+ file=(\S+)\n([^]*?)^```$/gm)) {
    project.write({ [path]: text.replace("../prompt-run", REPOSITORY) });
  }
  const deno = (...args: string[]) => project.exec([Deno.execPath(), ...args]);
  return Object.assign(project, { deno });
}

Deno.test("another project type-checks and runs the library as the manual says", async () => {
  await using project = await consumer();
  project.useCommandAgent("cat >/dev/null; echo 'It is red.'");
  // With no lock file of its own, this step may have to reach the registry.
  const checked = await project.exec([Deno.execPath(), "check", "main.ts"], {
    env: Deno.env.toObject(),
  });
  assertEquals(checked.code, 0, checked.stderr);
  const { code, stdout, stderr } = await project.deno("run", "-A", "-q", "main.ts");
  assertEquals([code, stdout], [0, "It is red.\n\ntrue\nIt is red.\n\nfail 1\n"], stderr);
  await project.assertNoProcesses();
});

Deno.test("a program that leaves a stream early ends by itself, with its agent", async () => {
  await using project = await consumer();
  project.useCommandAgent("cat >/dev/null; echo Started; sleep 600");
  project.write({
    "early.ts": `import { stream } from "@prompt-run/prompt-run";
      for await (const event of stream("summarize", { stdin: "x" })) if (event.type === "text") break;`,
  });
  const { code, stderr } = await project.deno("run", "-A", "-q", "early.ts");
  assertEquals(code, 0, stderr);
  await project.assertNoProcesses();
});
