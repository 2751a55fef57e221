import { basename, dirname, join, resolve } from "@std/path";
import { isInside, type Json, realPath, recordsOf, statOf, stringOf } from "../../base/mod.ts";
import { type Access, ACCESS_LEVELS } from "../../trust/mod.ts";
import type { ToolKind } from "../../workspace/mod.ts";
import { accessFor, isSealed } from "../tools.ts";

/** A file in one of these can make git or an agent run a command. */
const GUARDED = /[\\/]\.(git|gemini|claude)([\\/]|$)/i;

/** Where a path leads, though its last parts may not exist yet. */
function destination(path: string): string {
  const folder = dirname(path);
  return statOf(path) || folder === path
    ? realPath(path)
    : join(destination(folder), basename(path));
}

/** What `access` makes of a tool call for which an agent wants permission. */
export function rulingOn(
  call: { kind: ToolKind; details: Json },
  access: Access | undefined,
  place: { cwd: string; root: string },
): "allow" | "ask" | "deny" {
  const { kind, details } = call;
  if (access === undefined) return "ask";
  if (access === "all") return "allow";
  if (kind === "other") return isSealed(access) ? "deny" : "ask";
  if (ACCESS_LEVELS.indexOf(accessFor(kind)) > ACCESS_LEVELS.indexOf(access)) return "deny";
  const paths = [...recordsOf(details.locations), ...recordsOf(details.content)]
    .map(({ path }) => stringOf(path)).filter(Boolean)
    .map((path) => destination(resolve(place.cwd, path)));
  const within = paths.length > 0 &&
    paths.every((path) =>
      isInside(place.root, path) &&
      !(kind === "edit" && GUARDED.test(path.slice(place.root.length)))
    );
  return within ? "allow" : isSealed(access) ? "deny" : "ask";
}

/** The option that carries a decision. A yes is for this call alone, so it is never "always". */
export function optionFor(granted: boolean, options: unknown): string | undefined {
  const kind = granted ? "allow_once" : "reject_once";
  return stringOf(recordsOf(options).find((option) => option.kind === kind)?.optionId) || undefined;
}
