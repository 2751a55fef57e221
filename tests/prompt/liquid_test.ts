import { assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { scratchProject } from "../support/project.ts";
import { errorOf, rendered, renderIn } from "./support.ts";

const liquid = (body: string, keys = "") => `---\ntemplate: liquid\n${keys}---\n${body}`;

Deno.test("Liquid has conditions, loops, filters and typed parameters", async () => {
  const keys =
    "parameters:\n  - {name: loud, type: bool, default: no}\n  - {name: tags, type: multi_choice}\n  - name: note\n";
  const body =
    "{% if loud %}L{% else %}q{% endif %}{% if note %}N{% endif %}{% for t in tags %}[{{ t | upcase }}]{% endfor %} " +
    "{{ 'a b' | slugify }} {{ text | count_lines }} {{ text | indent: 1 }}";
  assertEquals(
    await rendered(liquid(body, keys), { words: ["--tags=a", "--tags=b", "text=x\ny"] }),
    "q[A][B] a-b 2  x\n y",
  );
});

Deno.test("Liquid inserts a value once, hides the environment and loses nothing", async () => {
  const words = ["v={{ w }}{% raw %}", "loose"];
  assertEquals(
    await rendered(liquid("{{ v }}|{{ HOME }}{{ v.constructor }}"), { words }),
    "{{ w }}{% raw %}|\n\nARGUMENTS: loose",
  );
  assertEquals(
    await rendered(liquid("$ARGUMENTS {% raw %}$ARGUMENTS{% endraw %}"), { words: ["a"] }),
    "a $ARGUMENTS",
  );
});

Deno.test("a partial comes from the strongest layer and sees the variables", async () => {
  await using project = await scratchProject({
    files: {
      ".swissarmyhammer/prompts/t.md":
        '{% render "_partials/a" %} {% render "_partials/b", k: "v" %}',
      "prompts/_partials/a.md": "{% partial %}project {{ who }}",
    },
    homeFiles: {
      ".prompt-run/_partials/a.md": "user",
      ".swissarmyhammer/prompts/_partials/b.md.liquid": "user {{ k }}",
    },
  });
  assertEquals(await renderIn(project, { line: "who=me" }), "project me user v");
});

Deno.test("a partial cannot leave the trees, by name or by link", async () => {
  await using project = await scratchProject({
    files: { "secret.md": "SECRET", "prompts/_partials/keep.md": "" },
  });
  Deno.symlinkSync(project.path("secret.md"), project.path("prompts/_partials/link.md"));
  for (const name of ["../secret", project.path("secret.md"), "_partials/link"]) {
    project.write({ "prompts/commands/t.liquid": `{% render "${name}" %}` });
    assertMatch(await errorOf(renderIn(project)), /Cannot render the template: .*prompt trees/);
  }
});

Deno.test("a Liquid error names the line of the file", async () => {
  assertMatch(
    await errorOf(rendered(liquid("fine\n{% if x %}"))),
    /t\.md:5: Cannot render the template: tag {% if x %} not closed/,
  );
});

Deno.test("rendering is bounded in depth and in size", async () => {
  const files = { "prompts/_partials/loop.md": '{% render "_partials/loop" %}' };
  assertStringIncludes(
    await errorOf(rendered(liquid('{% render "_partials/loop" %}'), {}, files)),
    "nest deeper than 16",
  );
  const doubling =
    '{% assign s = "xx" %}{% for i in (1..40) %}{% assign s = s | append: s %}{% endfor %}';
  assertStringIncludes(await errorOf(rendered(liquid(doubling))), "limit exceeded");
  const flood = liquid("{% for i in (1..1000) %}{{ v }}{% endfor %}");
  assertStringIncludes(
    await errorOf(rendered(flood, { variables: { v: "x".repeat(1_000_000) } })),
    "larger than 64 MiB",
  );
});
