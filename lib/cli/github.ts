import type { RunResult } from "../run/result.ts";
import type { Invocation } from "./invocation.ts";

export function reportToGitHub(_result: RunResult, _invocation: Invocation): void {
  throw new Error("Not built yet");
}
