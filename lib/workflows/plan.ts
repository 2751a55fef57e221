import type { Request } from "../run/request.ts";
import type { Context } from "../workspace/context.ts";
import type { SourceFile } from "../workspace/layers.ts";

export function planWorkflow(
  _location: SourceFile & { name: string },
  _request: Request,
  _context: Context,
): Promise<{ text: string; json: unknown }> {
  throw new Error("Not built yet");
}
