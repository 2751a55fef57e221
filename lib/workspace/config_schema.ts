import { didYouMean, isRecord, parseDuration, PromptRunError } from "../base/mod.ts";
import type { SourceFile } from "./layers.ts";

/** What a sandboxed provider may be granted. */
export const PERMISSION_NAMES = ["read", "write", "net", "env", "run"] as const;

/** Each grant is everything of its sort, or a list of paths, hosts, variables or programs. */
export type Permissions = Partial<Record<typeof PERMISSION_NAMES[number], boolean | string[]>>;

/** One `prompt_config.json`, checked. */
export interface ConfigFile {
  default_agent?: string;
  agents?: Record<string, {
    model?: string;
    system_prompt_wrapper?: string;
    command?: string[];
    protocol?: "acp";
  }>;
  providers?: Record<string, { permissions?: Permissions; timeout?: number | string }>;
  diff?: { exclude?: string[]; include?: string[] };
}

/** A check of one value, or the shapes of a map's keys, where `*` stands for any key. */
type Shape = [expected: string, accepts: (value: unknown) => boolean] | { [key: string]: Shape };

const isText = (value: unknown): value is string => typeof value === "string" && value !== "";
const isList = (value: unknown): value is string[] => Array.isArray(value) && value.every(isText);
const NAME: Shape = ["a name in quotes", isText];
const GLOBS: Shape = ['a list of globs, such as ["*.snap"]', isList];
const GRANT: Shape = [
  "true, false or a list of names",
  (value) => typeof value === "boolean" || isList(value),
];

/** The keys of a config file. `prompt_config.schema.json` tells editors the same. */
export const SHAPE: Shape = {
  $schema: NAME,
  default_agent: NAME,
  agents: {
    "*": {
      model: NAME,
      system_prompt_wrapper: [
        'a text with "%s" or "{prompt_content}" where the prompt goes',
        (value) => isText(value) && /%s|\{prompt_content\}/.test(value),
      ],
      command: [
        'a program and its arguments, such as ["ollama", "run", "qwen3"]',
        (value) =>
          Array.isArray(value) && isText(value[0]) && value.every((arg) => typeof arg === "string"),
      ],
      protocol: ['"acp"', (value) => value === "acp"],
    },
  },
  providers: {
    "*": {
      permissions: Object.fromEntries(PERMISSION_NAMES.map((name) => [name, GRANT])),
      timeout: ['seconds, or a time such as "2m"', (value) => !!parseDuration(String(value))],
    },
  },
  diff: { exclude: GLOBS, include: GLOBS },
};

/** A key that is wrong or, with `unknown`, merely not ours. */
export interface ConfigFault {
  keys: string[];
  message: string;
  hint: string;
  unknown?: true;
}

/** Checks `value` against `shape`, mending what has one clear meaning. */
function conform(value: unknown, shape: Shape, keys: string[], faults: ConfigFault[]): unknown {
  const name = keys.length === 0 ? "the config" : `"${keys.join(".")}"`;
  const wrong = (expected: string): void => {
    const found = JSON.stringify(value).slice(0, 60);
    faults.push({ keys, message: `Cannot use ${found} for ${name}`, hint: `Write ${expected}.` });
  };
  if (Array.isArray(shape)) {
    const [expected, accepts] = shape;
    if (accepts(value)) return value;
    // A lone string stands for a list of one, but a command line is not a program's name.
    const isCommandLine = keys.at(-1) === "command" && /\s/.test(String(value));
    return isText(value) && !isCommandLine && accepts([value]) ? [value] : wrong(expected);
  }
  if (!isRecord(value)) return wrong("an object, in { }");
  const entries = Object.entries(value).flatMap(([written, member]) => {
    const key = shape["*"] ? written : written.replaceAll("-", "_");
    const inner = Object.hasOwn(shape, key) ? shape[key] : shape["*"];
    if (inner === undefined) {
      const hint = `${didYouMean(key, Object.keys(shape))}It is ignored.`;
      const message = `Unknown key "${written}" in ${name}`;
      faults.push({ keys: [...keys, written], message, hint, unknown: true });
    }
    if (inner === undefined || member === null) return [];
    return [[key, conform(member, inner, [...keys, written], faults)]];
  });
  return Object.fromEntries(entries);
}

/** Reads a config file, with every fault in it. Only bad syntax throws. */
export async function inspectConfigFile(
  file: SourceFile,
): Promise<{ config: ConfigFile; faults: ConfigFault[] }> {
  const text = file.read();
  let value: unknown = {};
  try {
    if (text.trim() !== "") value = JSON.parse(text);
  } catch {
    value = (await import("../base/jsonc.ts")).parseJsonc(text, file.path);
  }
  const faults: ConfigFault[] = [];
  return { config: conform(value, SHAPE, [], faults) as ConfigFile, faults };
}

/** Reads a config file, and throws at its first wrong value. */
export async function readConfigFile(file: SourceFile): Promise<ConfigFile> {
  const { config, faults } = await inspectConfigFile(file);
  const fault = faults.find(({ unknown }) => !unknown);
  if (fault === undefined) return config;
  const line = (await import("../base/jsonc.ts")).lineOfKey(file.read(), fault.keys);
  throw new PromptRunError("prompt", fault.message, { path: file.path, line, hint: fault.hint });
}
