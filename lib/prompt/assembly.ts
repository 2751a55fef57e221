import { LIMITS, PromptRunError, realPath } from "../base/mod.ts";
import { outsideItem } from "../trust/mod.ts";
import type { SourceFile, TrustItem, Workspace } from "../workspace/mod.ts";
import { type Document, readDocument } from "./document.ts";
import { NAME_PATTERN, variableKey } from "./header/arguments.ts";
import { Fields } from "./header/fields.ts";
import { isGate } from "./header/metadata.ts";
import type { Prompt } from "./prompt.ts";
import { parseTemplate, placeholdersOf, type Template } from "./template/template.ts";

/** A persona, an include or the prompt's own body. */
export interface Piece {
  /** Where it came from. */
  file: SourceFile;
  /** Its text, less any metadata. */
  body: string;
  /** The line of the file on which that starts. */
  bodyLine: number;
  /** The parsed body. A Liquid piece has none. */
  template?: Template;
  /** What must be approved before it is sent, if it lies outside the project. */
  outside?: TrustItem;
}

/** All that a prompt is made of, in order. */
export interface Assembly {
  pieces: Piece[];
  /** The globs, and skills' personas, that matched no file. */
  emptyGlobs: { glob: string; path: string; line: number }[];
}

const PROSE_FILE = /\.(md|markdown|liquid|txt)$/i;

/** Reads the personas and the includes, theirs too, and parses each piece. Each comes once. */
export async function assemble(prompt: Prompt, workspace: Workspace): Promise<Assembly> {
  const assembly: Assembly = { pieces: [], emptyGlobs: [] };
  const dollarNames = prompt.metadata.args.filter((arg) => arg.positional).map((arg) => arg.name);
  const seen = new Set<string>();

  const addIncluded = async (file: SourceFile, trail: string[]): Promise<void> => {
    const outside = file.origin === "project" ? outsideItem(workspace, file.path) : undefined;
    if (PROSE_FILE.test(file.path)) return await add(await readDocument(file), trail, outside);
    // Source code and data go in as they are.
    const body = file.read().trimEnd();
    assembly.pieces.push({
      file,
      body,
      bodyLine: 1,
      template: { segments: [body], firstPosition: 1 },
      outside,
    });
  };

  const add = async (
    { file, header, dialect }: Document,
    above: string[],
    outside?: TrustItem,
  ): Promise<void> => {
    const fields = Fields.of(header, file.path);
    let trail: string[] | undefined;
    for (const [key, folder] of [["persona", "personas"], ["includes", "includes"]] as const) {
      for (const name of fields.list(key)) {
        const { findIncluded, includeHint, isGlob } = await import("./includes.ts");
        trail ??= [...above, realPath(file.path)];
        const files = findIncluded(workspace, folder, name, file);
        const fail = (cause: string, hint: string): PromptRunError =>
          new PromptRunError("prompt", cause, { ...fields.placeOf(key), hint });
        if (files.length === 0) {
          // In other people's skills, a persona is a label and no file.
          const mayLack = isGlob(name) || (key === "persona" && file.path.endsWith("SKILL.md"));
          if (!mayLack || isGate(prompt.metadata.rules)) {
            const noun = key === "persona" ? key : "include";
            throw fail(`Cannot find ${noun} "${name}"`, includeHint(workspace, folder, name));
          }
          assembly.emptyGlobs.push({ glob: name, ...fields.placeOf(key) });
        }
        for (const included of files) {
          const real = realPath(included.path);
          if (trail.includes(real)) {
            throw fail(
              `Cannot include "${name}": it leads back to itself`,
              "Take it out of one of the lists.",
            );
          }
          if (trail.length > LIMITS.includeDepth) {
            throw fail(
              `Cannot include "${name}": includes nest deeper than ${LIMITS.includeDepth}`,
              "List them in one file.",
            );
          }
          if (seen.has(real)) continue;
          seen.add(real);
          await addIncluded(included, trail);
        }
      }
    }
    const body = above.length === 0 ? header.body : header.body.trimEnd();
    const template = dialect === "liquid" ? undefined : parseTemplate(body, dialect, dollarNames);
    assembly.pieces.push({ file, body, bodyLine: header.bodyLine, template, outside });
  };

  await add(prompt, []);
  return assembly;
}

/** The keys of the variables that a piece mentions. For Liquid, every word inside its tags. */
export function namesIn({ template, body }: Piece): string[] {
  if (template) {
    return placeholdersOf(template).flatMap((spot) => spot.type === "variable" ? spot.key : []);
  }
  const tags = body.match(/\{[{%][^{}]*[%}]\}/g)?.join(" ").replace(
    /"[^"]*"|'[^']*'|[|.]\s*\w+|\{%-?\s*\w+/g,
    " ",
  );
  return (tags?.match(new RegExp(NAME_PATTERN, "g")) ?? []).map(variableKey);
}
