import { VERSION } from "../../base/mod.ts";
import { diagnose } from "../diagnosis.ts";
import type { Invocation } from "../options.ts";
import { sanitized } from "../output/messages.ts";
import { paint, print, printJson } from "../output/streams.ts";

const STYLES = { ok: "green", warning: "yellow", error: "red" } as const;

/** `--doctor`: reports on the setup, and fails if a run could not work. */
export async function doctor({ context, runOptions, format }: Invocation): Promise<number> {
  const findings = await diagnose(context, runOptions);
  const code = findings.some(({ status }) => status === "error") ? 1 : 0;
  if (format.endsWith("json")) {
    printJson(findings.map((finding) => ({ ...finding, remedy: finding.remedy ?? null })));
    return code;
  }
  print(`prompt-run ${VERSION}, on Deno ${Deno.version.deno} for ${Deno.build.target}\n`);
  const width = Math.max(...findings.map(({ name }) => name.length));
  const margin = `\n${" ".repeat(width + 13)}`;
  for (const [index, { section, name, status, detail, remedy }] of findings.entries()) {
    if (section !== findings[index - 1]?.section) print(`\n${paint("bold", section)}\n`);
    const text = [detail, remedy].filter(Boolean).join("\n").replaceAll("\n", margin);
    const row = sanitized(`${name.padEnd(width)}  ${text}`);
    print(`  ${paint(STYLES[status], status.padEnd(7))}  ${row}\n`);
  }
  return code;
}
