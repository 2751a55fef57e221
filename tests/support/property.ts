import { assert } from "@std/assert";
import * as fc from "fast-check";

/**
 * Checks a fast-check property, with a fixed seed and 100 runs unless `parameters` say otherwise.
 * `deno task fuzz` sets `FUZZ_SEED`, and multiplies the runs by `FUZZ_FACTOR`.
 */
export function checkProperty<T>(
  property: fc.Property<T>,
  parameters: fc.Parameters<T> = {},
): Promise<void> {
  return fc.assert(property, {
    ...parameters,
    seed: Number(Deno.env.get("FUZZ_SEED") ?? 1),
    numRuns: (parameters.numRuns ?? 100) * Number(Deno.env.get("FUZZ_FACTOR") ?? 1),
  });
}

/** Fails when too few generated cases got as far as an assertion that not every case reaches. */
export function assertReached(cases: number, atLeast: number): void {
  assert(cases >= atLeast, `Only ${cases} cases reached the assertion, and ${atLeast} must.`);
}
