// Readers for JSON of unknown shape. A value of the wrong type is as good as none.
import { isRecord } from "./text.ts";

export type Json = Record<string, unknown>;

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export const recordOf = (value: unknown): Json => isRecord(value) ? value : {};

export const recordsOf = (value: unknown): Json[] =>
  Array.isArray(value) ? value.filter(isRecord) : [];

export const stringOf = (value: unknown): string => typeof value === "string" ? value : "";

export const numberOf = (value: unknown): number | undefined =>
  typeof value === "number" && Number.isFinite(value) ? value : undefined;

/** The keys that have a value, so that spreading them overrides nothing else. */
export function definedIn<Fields extends object>(fields: Fields): Fields {
  return Object.fromEntries(
    Object.entries(fields).filter(([, value]) => value !== undefined),
  ) as Fields;
}
