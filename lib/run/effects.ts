import { type Attachment, findAttachment, hasWrittenPath } from "../gather/mod.ts";
import {
  type Effect,
  type Effects,
  isEffect,
  isGate,
  type Piece,
  type PlaceholderValues,
} from "../prompt/mod.ts";
import { shellTrustItem } from "../session/mod.ts";
import { needsTrust, withheld } from "../trust/mod.ts";
import type { Context, TrustItem } from "../workspace/mod.ts";
import type { Request } from "./request.ts";

function pathOf({ parts }: Effect, values: PlaceholderValues): string {
  return parts.map((part) => typeof part === "string" ? part : values.valueOf(part) ?? part.raw)
    .join("").trim();
}

/** Runs the inline commands in order, then reads the attached files. `refused` is left as written. */
export async function runEffects(
  pieces: readonly Piece[],
  values: PlaceholderValues,
  refused: readonly TrustItem[],
  request: Request,
  context: Context,
): Promise<Effects> {
  const { options = {}, caller, via } = request;
  const outputs = new Map<Effect, string>();
  const found = new Map<string, Attachment>();
  for (const piece of pieces) {
    const shell = shellTrustItem(piece);
    const mayRun = !refused.some(({ path, content }) =>
      path === shell?.path && content === shell.content
    );
    for (const effect of piece.template?.segments.filter(isEffect) ?? []) {
      if (effect.type === "shell") {
        if (!mayRun) continue;
        const { runInlineShell } = await import("../gather/mod.ts");
        outputs.set(effect, await runInlineShell(effect, piece, values, options, context));
        continue;
      }
      const spots = effect.parts.filter((part) => typeof part !== "string");
      const isTyped = spots.every((spot) => caller !== "model" && !via && values.isTyped(spot));
      const chosenByUser = isTyped &&
        (!needsTrust(piece.file) || (spots.length > 0 && !hasWrittenPath(effect)));
      const path = pathOf(effect, values);
      const attachment = findAttachment(path, piece, chosenByUser, context.workspace);
      if (attachment) found.set(attachment.path, attachment);
      else if (piece.template?.isToml) {
        context.interaction.warn(`Cannot find "${path}" to attach`);
      }
    }
  }
  const attachments = [...found.values()];
  const closed = await withheld(
    context,
    attachments.flatMap(({ outside }) => outside ?? []),
    options.dryRun,
  );
  const attached = [];
  for (
    const attachment of attachments.filter(({ outside }) => !outside || !closed.includes(outside))
  ) {
    const { attachmentText } = await import("../gather/mod.ts");
    attached.push(
      await attachmentText(attachment, isGate(values.prompt.metadata.rules), options, context),
    );
  }
  return { outputs, attached };
}
