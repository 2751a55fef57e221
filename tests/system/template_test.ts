import { assertEquals, assertStringIncludes } from "@std/assert";
import { interpolate } from "../../lib/system/mod.ts";

const VARIABLES = {
  NAME: "Ada",
  NONE: null,
  COUNT: 3,
  TOOL: { name: "Read", file: { lines: 7 } },
  LIST: [{ name: "a" }, { name: "" }, { name: "c" }],
  SET: new Set(["Read"]),
  LOOKS_LIKE_CODE: "${NAME} \\n \\${NAME}",
  PATH: (folder = "here") => `/${folder}`,
  IDENTITY: (value: unknown) => value,
};

const FORMS: Record<string, string> = {
  "${NAME}, ${ NAME }": "Ada, Ada",
  "${TOOL.name} ${TOOL.file.lines} ${TOOL['name']} ${LIST[2].name} ${LIST.length}":
    "Read 7 Read c 3",
  "${PATH()} ${PATH(NAME)} ${PATH(PATH())}": "/here /Ada //here",
  "${NONE!==null?'styled':'plain'} ${COUNT>1?'many':'one'}": "plain many",
  "${COUNT ? `a ${NAME ? `b ${COUNT}` : ''} \\`c\\`` : ''}": "a b 3 `c`",
  "${'a } b'} ${`lone`} ${12}": "a } b lone 12",
  '${{KEY:"x",OTHER:"y"}.KEY}': "x",
  "${!NONE&&NAME} ${NONE||'else'} ${NONE??0} [${NONE}]": "Ada else 0 []",
  "${COUNT+1} ${COUNT-1} ${COUNT*1000/60000} ${NAME+'!'} ${(1+2)*-2}": "4 2 0.05 Ada! -6",
  "${SET.has(TOOL.name)} ${SET.has('Bash')}": "true false",
  "${LIST.map((ITEM)=>{let N=ITEM.name;return N?`- ${N}`:null}).filter(IDENTITY).join(`\n`)}":
    "- a\n- c",
  "${[...LIST, TOOL].map((x, i) => { if (x.name) return i; return '-' }).join()}": "0,-,2,3",
  "${[['k', 'v']].map(([key, value]) => key + value).join('')}": "kv",
  "${NONE?.a.b ?? 'absent'} ${NONE?.f() === void 0} ${TOOL.missing ? 1 : 0}": "absent true 0",
  "${COUNT > 1\n  ? 'over'\n  : 'lines'\n}": "over",
  "$${COUNT}": "$3",
  "${LOOKS_LIKE_CODE} ${`${LOOKS_LIKE_CODE}`}": "${NAME} \\n \\${NAME} ${NAME} \\n \\${NAME}",
};

Deno.test("each form of expression has its value, in both dialects", () => {
  for (const dialect of ["markdown", "javascript"] as const) {
    for (const [template, text] of Object.entries(FORMS)) {
      assertEquals(interpolate(template, VARIABLES, dialect), { text, faults: [] }, template);
    }
  }
});

Deno.test("markdown has one escape, and JavaScript has them all", () => {
  const template = "\\${NAME} \\` \\\\ \\u2192 \\u{1F600} \\x41 \\n `bare`";
  assertEquals(interpolate(template, {}).text, template.slice(1));
  assertEquals(interpolate(template, {}, "javascript").text, "${NAME} ` \\ → 😀 A \n `bare`");
  assertEquals(interpolate("\\\\${NAME}", VARIABLES, "javascript").text, "\\Ada");
});

Deno.test("in markdown, a line that comes to nothing goes, and takes no other with it", () => {
  const filled = (template: string) => interpolate(template, VARIABLES).text;
  assertEquals(filled("a\n${NONE} \n${NONE}\nb"), "a\nb");
  assertEquals(filled("a\n\n${NONE}\n${NONE}\n\nb"), "a\n\nb");
  assertEquals(filled("a\n${NONE}\n\nb${NONE}\nc"), "a\n\nb\nc");
});

function assertStays(expression: string, cause = ""): void {
  const { text, faults } = interpolate(`<${expression}> \${NAME}`, VARIABLES);
  assertEquals(text, `<${expression}> Ada`);
  assertEquals(faults.map(({ offset }) => offset), [1], expression);
  assertStringIncludes(faults[0]!.message, cause);
}

Deno.test("what cannot be evaluated stays as written, and the rest is filled", () => {
  assertStays("${HOME}", 'Cannot evaluate ${HOME}: "HOME" is not a variable');
  assertStays("${HEADERS[@]}", "it is not an expression");
  assertStays("${VAR:-default}", "it is not an expression");
  assertStays("${}", "it is not an expression");
  assertStays("${TOOL}", "an object");
  assertStays("${LIST.join()}", "an object");
  assertStays("${PATH}", "a function");
  assertStays("${TOOL.missing}", "no value");
  assertStays("${NAME - 1}", "no number");
  assertStays("${NAME()}", "no function");
  assertStays("${COUNT ? `${NAME} ${HOME}` : ''}", "HOME");
  assertStays("${COUNT = 4}", "assignment");
});

Deno.test("no expression reaches a prototype or a global", () => {
  for (
    const expression of [
      "globalThis",
      "Deno.pid",
      "this",
      "constructor",
      "toString()",
      "__proto__.x",
      "import('node:os')",
      "new PATH()",
      "PATH`x`",
      "PATH.name",
      "PATH.call(null)",
      "PATH.constructor('return 1')()",
      "(() => 1).constructor('return 1')()",
      "NAME.constructor.name",
      "NAME['con' + 'structor'].name",
      "TOOL.__proto__.constructor.name",
      "LIST.map.name",
      "LIST.push(1)",
      "SET.add(1).size",
      "({ __proto__: TOOL }).name",
      "({ toString: () => 'x' }) + ''",
      "({ get a() { return 1 } }).a",
      "[PATH].map(({ constructor }) => constructor.name).join()",
      "/x/.source",
      "delete TOOL.name",
    ]
  ) assertStays(`\${${expression}}`);
  assertEquals([VARIABLES.LIST.length, VARIABLES.SET.size, VARIABLES.TOOL.name], [3, 1, "Read"]);
});

Deno.test("an expression that would never end, or fill the memory, is stopped", () => {
  const cause = (expression: string) => interpolate(`\${${expression}}`, {}).faults[0]?.message;
  const repeated = (step: string, seed: string) =>
    `(f => ${"f(".repeat(60)}${seed}${")".repeat(60)})(${step})`;
  assertStringIncludes(cause("(f => f(f))(f => f(f))")!, "nests too deeply");
  assertStringIncludes(cause(repeated("s => s + s", "'x'"))!, "too long");
  assertStringIncludes(cause(repeated("l => [...l, ...l]", "[1]"))!, "too many steps");
  const branching = "(f => f(f, 30))((f, n) => n > 0 ? f(f, n - 1) + f(f, n - 1) : 1)";
  assertStringIncludes(cause(branching)!, "too many steps");
  const unclosed = "${`".repeat(200_000);
  assertEquals(interpolate(unclosed, {}).text, unclosed);
});
