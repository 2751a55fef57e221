import { EMBEDDED } from "../workspace/mod.ts";

/** One of the sentences in `prompts/runtime/` that the pipeline itself says to a model. */
export function runtimeText(
  name:
    | "answer-only"
    | "ask-inline"
    | "earlier-turns"
    | "memory"
    | "part"
    | "skill-folder"
    | "stopped",
  values: Readonly<Record<string, string | number>> = {},
): string {
  return (EMBEDDED[`runtime/${name}.md`] ?? "").trimEnd()
    .replace(/\{\{(\w+)\}\}/g, (_, key: string) => String(values[key]));
}

/** A value between tags that name it. */
export function labelled(tag: string, text: string, path?: string): string {
  const attribute = path === undefined ? "" : ` path=${JSON.stringify(path)}`;
  return `<${tag}${attribute}>\n${text}${text.endsWith("\n") || text === "" ? "" : "\n"}</${tag}>`;
}

/** The texts that are there, with a blank line between them. */
export function paragraphs(...texts: (string | undefined | false)[]): string {
  return texts.filter(Boolean).join("\n\n");
}

/** A reminder from the catalogue, which is loaded only when one is due. */
export const reminder: typeof import("../system/reminders.ts").renderReminder = async (...args) =>
  await (await import("../system/reminders.ts")).renderReminder(...args);
