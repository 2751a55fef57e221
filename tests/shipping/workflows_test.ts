import { assertEquals } from "@std/assert";
import { REPOSITORY } from "../support/product.ts";
import { scratchProject } from "../support/project.ts";

const read = (path: string) => Deno.readTextFileSync(`${REPOSITORY}/${path}`);

Deno.test("our workflows and the documented one pass actionlint", async () => {
  const documented = /```yaml\n(name: Review\n[^]*?)```/.exec(read("docs/hooks-and-ci.md"))![1]!;
  await using project = await scratchProject({
    files: {
      ".github/workflows/test.yml": read(".github/workflows/test.yml"),
      ".github/workflows/release.yml": read(".github/workflows/release.yml"),
      ".github/workflows/review.yml": documented,
    },
  });
  project.allow("actionlint");
  assertEquals(await project.exec(["actionlint"]), { code: 0, stdout: "", stderr: "" });
});
