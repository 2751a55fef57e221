import { entriesOf, paragraphs } from "../../base/mod.ts";
import { type Context, runtimeText } from "../../workspace/mod.ts";
import type { Piece } from "../assembly.ts";
import { type Effect, isEffect } from "./template.ts";
import type { Filling } from "./values.ts";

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

/** What a prompt's commands printed and its files held. They run once, however often it is rendered. */
export interface Effects {
  outputs: Map<Effect, string>;
  attached: string[];
}
