import {
  type Attachment,
  attachmentText,
  findAttachment,
  hasWrittenPath,
  runInlineShell,
} from "../gather/mod.ts";
import {
  type Effect,
  type Effects,
  isEffect,
  isGate,
  type Piece,
  type PlaceholderValues,
} from "../prompt/mod.ts";
import type { RunContext } from "../session/mod.ts";
import { driverOf, isAmong, needsTrust, shellItem, withheld } from "../trust/mod.ts";
import type { TrustItem } from "../workspace/mod.ts";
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
  { caller, via }: Request,
  context: RunContext,
): Promise<Effects> {
  const outputs = new Map<Effect, string>();
  const found = new Map<string, Attachment>();
  for (const piece of pieces) {
    const mayRun = !isAmong(refused, shellItem(piece, driverOf(values.prompt, via)));
    for (const effect of piece.template?.segments.filter(isEffect) ?? []) {
      if (effect.type === "shell") {
        if (!mayRun) continue;
        outputs.set(effect, await runInlineShell(effect, piece, values, context));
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
  const closed = await withheld(context, attachments.map(({ outside }) => outside));
  const gate = isGate(values.prompt.metadata.rules);
  const attached = await Promise.all(
    attachments.filter(({ outside }) => !isAmong(closed, outside)).map((each) =>
      attachmentText(each, gate, context)
    ),
  );
  return { outputs, attached };
}
