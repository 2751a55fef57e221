import * as fc from "fast-check";

/**
 * Checks a fast-check property, with a fixed seed and 100 runs unless `parameters` say otherwise.
 * `deno task fuzz` sets `FUZZ_SEED`, and multiplies the runs by `FUZZ_FACTOR`.
 * An asynchronous property must be awaited.
 */
export function checkProperty<T>(
  property: fc.IAsyncProperty<T>,
  parameters?: fc.Parameters<T>,
): Promise<void>;
export function checkProperty<T>(property: fc.IProperty<T>, parameters?: fc.Parameters<T>): void;
export function checkProperty<T>(
  property: fc.IRawProperty<T>,
  parameters: fc.Parameters<T> = {},
): void | Promise<void> {
  return fc.assert(property, {
    ...parameters,
    seed: Number(Deno.env.get("FUZZ_SEED") ?? 1),
    numRuns: (parameters.numRuns ?? 100) * Number(Deno.env.get("FUZZ_FACTOR") ?? 1),
  });
}
