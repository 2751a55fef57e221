import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { assembleSystemPrompt, checkCatalogue } from "../../lib/system/mod.ts";
import { scratchProject } from "../support/project.ts";
import { includedIn } from "./support.ts";

Deno.test("the layers override the catalogue file by file", async () => {
  await using project = await scratchProject({
    homeFiles: {
      ".prompt-run/catalog/system/main.md": "The user's main.",
      ".prompt-run/catalog/system/doing-tasks.md": "The user's way.",
    },
    files: {
      "prompts/catalog/system/main.md":
        '\ufeff---\r\ndescription: x\r\n---\r\n${include("team")}\r\n',
      "prompts/catalog/data/team.md": "The team opens files with ${TOOLS.read}.",
      "prompts/catalog/system/tone-and-style.md": "",
    },
  });
  const prompt = await assembleSystemPrompt({ agent: "gemini" }, project.context());
  const [main, security, doing] = prompt.parts;
  assertEquals(main!.text, "The team opens files with read_file.");
  assertEquals(main!.reason, "always, from prompts/catalog/system/main.md");
  assertStringIncludes(security!.text, "# Security work");
  assertEquals(doing!.text, "The user's way.");
  assert(!includedIn(prompt).includes("tone-and-style"));
  assertEquals(prompt.warnings, []);
  assertEquals(checkCatalogue(project.context().workspace), []);
});

Deno.test("a fault in an override is a warning with its file and line", async () => {
  await using project = await scratchProject({
    files: {
      "prompts/catalog/system/main.md": "---\ndescription: x\n---\n\nOne\nIn ${HOME} on ${OS}",
      "prompts/catalog/system/doing-tasks.md": '${include("loop")} ${include("../system/main")}',
      "prompts/catalog/data/loop.md": 'Again ${include("loop")}',
    },
  });
  const { text, warnings } = await assembleSystemPrompt({ os: "plan9" }, project.context());
  assert(text.startsWith("One\nIn ${HOME} on plan9"));
  assertEquals(warnings.length, 3);
  assertEquals(
    warnings[0],
    'prompts/catalog/system/main.md:6: Cannot evaluate ${HOME}: "HOME" is not a variable, so it ' +
      "stays as written. To mean the text itself, write \\${",
  );
  assertStringIncludes(warnings[1]!, "data/loop.md includes itself");
  assertStringIncludes(warnings[2]!, "there is no data/../system/main.md");
});

Deno.test("the check finds bad expressions, and files that nothing would read", async () => {
  await using project = await scratchProject({
    files: {
      "prompts/catalog/agent/mine.md": "x",
      "prompts/catalog/reminders/file_empty.md": "${FILENAME} ${FILE}",
      "prompts/catalog/system/git-status.md": "${GIT.branch}\n${GIT.brnach}",
      "prompts/catalog/system/tone-and-stlye.md": "x",
    },
  });
  const found = checkCatalogue(project.context().workspace)
    .map(({ path, line, message }) => `${path.split("/").at(-1)}:${line}: ${message}`);
  assertEquals(found.length, 4);
  assertStringIncludes(found[0]!, 'never used. Did you mean "agents"?');
  assertStringIncludes(found[1]!, "file_empty.md:1: Cannot evaluate ${FILE}");
  assertStringIncludes(found[2]!, "git-status.md:2: Cannot evaluate ${GIT.brnach}");
  assertStringIncludes(found[3]!, 'Did you mean "tone-and-style"?');
});
