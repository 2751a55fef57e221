import type { Piece } from "../prompt/assembly.ts";
import { isEffect } from "../prompt/template.ts";
import type { Context } from "../workspace/context.ts";
import { entriesOf } from "../workspace/files.ts";
import type { Effects } from "./effects.ts";
import type { Filling } from "./filling.ts";
import { paragraphs, runtimeText } from "./runtime_text.ts";

/** The prompt's text: one pass over its pieces, then the files, then all that they left unused. */
export async function render(
  pieces: readonly Piece[],
  filling: Filling,
  { outputs, attached }: Effects,
  { workspace }: Context,
): Promise<string> {
  const texts: string[] = [];
  for (const piece of pieces) {
    if (piece.template === undefined) {
      texts.push(
        await (await import("./liquid_piece.ts")).renderLiquidPiece(piece, filling, workspace),
      );
      continue;
    }
    texts.push(
      piece.template.segments.map((segment) => {
        if (!isEffect(segment)) return filling.text(segment);
        if (segment.type === "shell") return outputs.get(segment) ?? segment.raw;
        const path = segment.parts.map((part) => filling.text(part)).join("");
        return piece.template?.isToml ? `@{${path}}` : `@${path}`;
      }).join(""),
    );
  }
  const folder = filling.skillFolder;
  const lead = folder !== undefined && entriesOf(folder).length > 1 &&
    runtimeText("skill-folder", { folder });
  return paragraphs(lead, ...texts, ...attached, ...filling.leftovers());
}
