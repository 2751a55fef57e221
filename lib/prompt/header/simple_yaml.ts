// Most headers keep to a few plain forms. Reading those here spares a run the loading of the YAML
// library, which takes longer than all else that a dry run does. A property test holds the two equal.

const SCALAR = /^(?:'([ -&(-~]*)'|"([ !#-[\]-~]*)"|([\w^./$(][ -"$-9;-~]*?))(?: +#.*| *)$/;
const FLOW_LIST = /^\[ *(\w[\w./-]*(?: *, *\w[\w./-]*)*) *\](?: +#.*| *)$/;
const LIST_LINE = /^( *)(- )?(?:([a-z][\w-]*): +)?(\S.*)$/;

function inline(text: string): string | string[] | undefined {
  const [, single, double, plain] = SCALAR.exec(text) ?? [];
  return single ?? double ?? plain ?? FLOW_LIST.exec(text)?.[1]?.split(/ *, */);
}

/** A block list whose items are scalars or flat maps. */
function blockList(lines: readonly string[]): unknown[] | undefined {
  const items: unknown[] = [];
  const margin = lines[0]?.search(/\S/) ?? 0;
  let map: Record<string, unknown> | undefined;
  for (const line of lines) {
    const [, indent = "", dash, key, text = ""] = LIST_LINE.exec(line) ?? [];
    const value = inline(text);
    if (value === undefined || indent.length !== margin + (dash ? 0 : 2)) return undefined;
    if (dash) map = key === undefined ? undefined : {};
    if (dash) items.push(map ?? value);
    if (map && key !== undefined && !(key in map)) map[key] = value;
    else if (!dash || map) return undefined;
  }
  return items.length > 0 ? items : undefined;
}

/** The value that follows a key's colon, or `undefined` where only the library can tell. */
export function readSimpleValue(text: string): unknown {
  if (text.length > 4000) return undefined;
  const [first = "", ...rest] = text.split("\n").filter((line, index) =>
    index === 0 || /[^ ]/.test(line)
  );
  if (rest.length === 0) return inline(first.replace(/^ +/, ""));
  return /^ *$/.test(first) ? blockList(rest) : undefined;
}
