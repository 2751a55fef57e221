import type { ProviderInput } from "../../providers/provider.ts";
import type { Context } from "../workspace/context.ts";

export { providerInputs } from "./built_in.ts";

/** The providers that a prompt lists, and where it lists them. */
export interface ProviderRequests {
  names: readonly string[];
  path: string;
  line: number;
}

/** What the providers found. */
export interface Gathered {
  /** Each variable, with secrets redacted, and the provider that gave it. */
  values: Map<string, { value: unknown; provider: string }>;
  /** The change was not empty, but all of it was left out of the diff. */
  diffOmitted: boolean;
  /** The given names that a provider used. */
  consumed: string[];
}

/** Runs the providers side by side. */
export function gather(
  _requests: ProviderRequests,
  _input: ProviderInput,
  _context: Context,
): Promise<Gathered> {
  throw new Error("Not built yet");
}
