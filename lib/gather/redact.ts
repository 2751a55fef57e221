import { count as counted } from "../base/mod.ts";
import type { RunOptions } from "../session/mod.ts";
import type { Context } from "../workspace/mod.ts";
import { privateKeysIn, type Span } from "./private_keys.ts";

/** A text with its secrets replaced, and how many there were. */
export interface Redacted {
  text: string;
  count: number;
}

interface Format {
  kind: string;
  /** The secret is the match or, with a group, its end. It never scans one stretch twice. */
  pattern: RegExp;
  /** Tells a secret from a name or a placeholder of the same shape. */
  accepts?: (secret: string) => boolean;
}

/** A token starts a word, or follows an escape such as `\n` or `%3D`. */
function token(prefix: string, rest: string): RegExp {
  const start = String.raw`(?<=(?:^|[^A-Za-z0-9]|\\[nrt]|%[0-9A-Fa-f]{2})${prefix})`;
  return new RegExp(`${prefix}${start}${rest}`, "g");
}

const isNoName = (secret: string): boolean => !/^[a-z]{1,12}([-_][a-z]{1,12})+$/.test(secret);
const PLACEHOLDER = /^(\$[A-Za-z_]+\d?|\$\d|%\w*%?|%\(\w+\)s|\*+|x+|\.+|pass|password|\[.*\])$/i;
const IN_URL = String.raw`\s/"'\x60<>{}|\\`;

const FORMATS: readonly Format[] = [
  { kind: "aws-access-key", pattern: token("(?:AKIA|ASIA)", "[A-Z0-9]{16}(?![A-Za-z0-9])") },
  {
    kind: "aws-secret-key",
    pattern: /secret_?(?:access_?)?key["' \t:=>\\]{1,12}([A-Za-z0-9/+]{40})(?![\w/+=(.])/gi,
    accepts: (secret) => /[a-z]/.test(secret) && /[A-Z]/.test(secret) && /[\d/+]/.test(secret),
  },
  { kind: "github-token", pattern: token("gh[pousr]_", "[A-Za-z0-9]{30,}") },
  { kind: "github-token", pattern: token("github_pat_", "\\w{30,}"), accepts: isNoName },
  { kind: "gitlab-token", pattern: token("glpat-", "[\\w-]{20,}"), accepts: isNoName },
  { kind: "google-api-key", pattern: token("AIza", "[\\w-]{30,}") },
  { kind: "google-token", pattern: token("(?:ya29\\.(?:c\\.)?|GOCSPX-)", "[\\w-]{20,}") },
  { kind: "anthropic-key", pattern: token("sk-ant-", "[\\w-]{20,}"), accepts: isNoName },
  {
    kind: "openai-key",
    pattern: token("sk-", "(?:(?:proj|svcacct|admin)-[\\w-]{20,}|[A-Za-z0-9]{32,})"),
    accepts: isNoName,
  },
  {
    kind: "slack-token",
    pattern: token("(?:xox[abeprs]|xapp)-", "[A-Za-z0-9-]{10,}"),
    accepts: isNoName,
  },
  { kind: "slack-webhook", pattern: /hooks\.slack\.com\/(?:services|workflows)\/([\w/]{20,})/g },
  { kind: "stripe-key", pattern: token("(?:[sr]k_(?:live|test)|whsec)_", "[A-Za-z0-9]{16,}") },
  { kind: "npm-token", pattern: token("npm_", "[A-Za-z0-9]{36,}") },
  {
    kind: "jwt",
    // The later parts are optional so that a near miss is passed over, and not scanned again.
    pattern: token("eyJ", "[\\w-]{8,}(?:\\.eyJ[\\w-]+\\.[\\w-]*)?"),
    accepts: (secret) => secret.includes("."),
  },
  {
    kind: "url-password",
    pattern: new RegExp(`://[^${IN_URL}:?#[]*:([^${IN_URL}]+)(?=@[\\w[$%{])`, "g"),
    // In "host:8080?to=a@b" the colon starts a port.
    accepts: (secret) => !PLACEHOLDER.test(secret) && !/^\d+[?#,;]|\$\(/.test(secret),
  },
];

/**
 * Replaces private keys and well-known tokens with `[REDACTED:<kind>]`, in linear time. Every line
 * keeps its place, so the line numbers of a diff still hold.
 *
 * ```ts
 * import { assertEquals } from "@std/assert";
 * import { redact } from "@prompt-run/prompt-run";
 *
 * assertEquals(redact("postgres://app:hunter2@db/shop"), {
 *   text: "postgres://app:[REDACTED:url-password]@db/shop",
 *   count: 1,
 * });
 * ```
 */
export function redact(text: string): Redacted {
  const found: (Span & { kind?: string })[] = privateKeysIn(text).flatMap((spans) =>
    spans.map((span, index) => index === 0 ? { ...span, kind: "private-key" } : span)
  );
  for (const { kind, pattern, accepts } of FORMATS) {
    for (const { 0: match, 1: secret = match, index } of text.matchAll(pattern)) {
      const end = index + match.length;
      if (accepts?.(secret) ?? true) found.push({ start: end - secret.length, end, kind });
    }
  }
  let [redacted, copied, count] = ["", 0, 0];
  // Of secrets that overlap, the first names them all.
  for (const { start, end, kind } of found.sort((a, b) => a.start - b.start)) {
    if (start >= copied) {
      redacted += text.slice(copied, start) + (kind ? `[REDACTED:${kind}]` : "");
      if (kind) count++;
    }
    copied = Math.max(copied, end);
  }
  return { text: redacted + text.slice(copied), count };
}

/** What to tell the user after redacting `count` secrets in `source`. */
export function redactionNote(count: number, source: string): string {
  return `Redacted ${counted(count, "secret")} in ${source} (--no-redact turns this off)`;
}

/** The text with its secrets replaced, unless the run says not to. `place` names it in the note. */
export function withoutSecrets(
  text: string,
  place: string,
  { options, interaction }: Pick<Context, "interaction"> & { options: RunOptions },
): string {
  if (options.redact === false || text === "") return text;
  const redacted = redact(text);
  if (redacted.count > 0) interaction.note(redactionNote(redacted.count, place));
  return redacted.text;
}
