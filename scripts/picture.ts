// deno task picture: draws docs/blocked-commit.svg from a real commit in a real terminal.
import { join } from "@std/path";
import { COLOUR, wrapped } from "../lib/cli/terminal/characters.ts";
import { startModelApi } from "../tests/support/model_api.ts";
import { scratchProject } from "../tests/support/project.ts";
import { useRealAgents } from "../tests/support/real_agents.ts";
import { open } from "../tests/support/terminal.ts";
import { reviewOfSql, UNSAFE } from "./demo_change.ts";
import { main, ROOT } from "./support.ts";

const COLUMNS = 96;
const CELL = { width: 8.45, height: 20, margin: 16 };
const FILLS: Record<string, string> = {
  2: "#8b949e",
  31: "#ff7b72",
  32: "#7ee787",
  33: "#e3b341",
  36: "#79c0ff",
};

/** A line with a terminal's styles, as SVG text. */
function spansOf(line: string): string {
  let [fill, isBold] = ["", false];
  return line.split(COLOUR).map((part) => {
    if (!COLOUR.test(part)) {
      const text = part.replace(/[&<>]/g, (char) => `&#${char.charCodeAt(0)};`);
      return text &&
        `<tspan${fill && ` fill="${fill}"`}${isBold ? ' font-weight="bold"' : ""}>${text}</tspan>`;
    }
    for (const code of part.slice(2, -1).split(";")) {
      if (/^(0?|22|39)$/.test(code)) [fill, isBold] = ["", isBold && code === "39"];
      [fill, isBold] = [FILLS[code] ?? fill, isBold || code === "1"];
    }
    return "";
  }).join("");
}

await main(async () => {
  await using api = startModelApi(({ userText }) => reviewOfSql(userText));
  await using project = await scratchProject();
  await useRealAgents(project, api, ["claude"]);
  await project.run(["--setup", "git-hook", "--agent", "claude"]);
  project.stage({ "users.js": UNSAFE });
  const commit = 'git commit -m "Find users by name"';
  using terminal = await open(project, `echo '$ ${commit}'; ${commit}`, { columns: COLUMNS });
  if (await terminal.exitCode() === 0) throw new Error("The commit was not blocked");
  const lines = terminal.screen({ escapes: true }).split("\n").flatMap((line) =>
    wrapped(line, COLUMNS)
  );
  const [width, height] = [
    Math.ceil(COLUMNS * CELL.width) + 2 * CELL.margin,
    lines.length * CELL.height + 2 * CELL.margin,
  ];
  const texts = lines.map((line, row) =>
    `  <text x="${CELL.margin}" y="${CELL.margin + row * CELL.height + 14}" xml:space="preserve">${
      spansOf(line)
    }</text>`
  );
  await Deno.writeTextFile(
    join(ROOT, "docs/blocked-commit.svg"),
    [
      `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" fill="#e6edf3" font-family="ui-monospace, Menlo, Consolas, monospace" font-size="14">`,
      '  <rect width="100%" height="100%" rx="8" fill="#0d1117"/>',
      ...texts,
      "</svg>\n",
    ].join("\n"),
  );
});
