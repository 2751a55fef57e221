import type { Request } from "../run/request.ts";
import type { RunEvent } from "../run/result.ts";
import type { Context } from "../workspace/context.ts";
import type { SourceFile } from "../workspace/layers.ts";

export function runWorkflow(
  _location: SourceFile & { name: string },
  _request: Request,
  _context: Context,
  _shared?: unknown,
): AsyncGenerator<RunEvent> {
  throw new Error("Not built yet");
}
