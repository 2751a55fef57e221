// Picoschema: a short way to write the JSON Schema of an object.

import { didYouMean, isRecord, type Json, stringOf } from "../base/mod.ts";

const SCALAR = /^(string|number|integer|boolean|null|any)\s*(?:,\s*(.*))?$/s;
const FIELD = /^([^?()]*?)\s*(\?)?\s*(?:\((\w+|\*)\s*(?:,\s*(.*))?\))?(\?)?$/s;
const TYPES = ["string", "number", "integer", "boolean", "null", "any"];

/** Whether a schema is JSON Schema. A field that is only called `type` does not make it one. */
export function isJsonSchema(schema: unknown): boolean {
  if (!isRecord(schema)) return typeof schema === "boolean";
  const { type, properties, ...others } = schema;
  if (Object.keys(schema).length === 0 || Object.keys(schema).some((key) => key.startsWith("$"))) {
    return true;
  }
  if (["anyOf", "oneOf", "allOf", "enum", "required"].some((key) => Array.isArray(schema[key]))) {
    return true;
  }
  if (type === "object" || type === "array" || Array.isArray(type)) return true;
  if (isRecord(properties) && Object.values(properties).every(isRecord)) return true;
  const isField = ([key, value]: [string, unknown]): boolean =>
    /[?(]/.test(key) || isRecord(value) || SCALAR.test(stringOf(value));
  return TYPES.includes(stringOf(type)) && !Object.entries(others).some(isField);
}

function described(schema: Json, description: string | undefined): Json {
  return description ? { ...schema, description } : schema;
}

function nullable(schema: Json): Json {
  if (Array.isArray(schema.enum)) return { ...schema, enum: [...new Set([...schema.enum, null])] };
  return schema.type === undefined
    ? schema
    : { ...schema, type: [...new Set([schema.type, "null"])] };
}

function fieldSchema(kind: string | undefined, value: unknown, name: string): Json {
  if (kind === "array") return { type: "array", items: fromPicoschema(value, name) };
  if (kind === "enum" && Array.isArray(value)) return { enum: value };
  if (kind === undefined || kind === "*" || kind === "object") return fromPicoschema(value, name);
  throw new Error(
    kind === "enum"
      ? `"${name}" needs a list of values`
      : `"(${kind})" of "${name}" is none of (array), (object), (enum) and (*)`,
  );
}

/** The JSON Schema for a Picoschema. A fault in it throws. */
export function fromPicoschema(written: unknown, name = "schema"): Json {
  if (!isRecord(written)) {
    const [, type, description] =
      SCALAR.exec(typeof written === "object" && written ? "" : String(written)) ?? [];
    if (type !== undefined) return described(type === "any" ? {} : { type }, description);
    const meant = Array.isArray(written)
      ? `Write "${name}(enum)" or "${name}(array)". `
      : didYouMean(String(written).split(",")[0] ?? "", TYPES);
    throw new Error(
      `${JSON.stringify(written)} is no type for "${name}". ${meant}The types are ${
        TYPES.join(", ")
      }`,
    );
  }
  const properties: [string, Json][] = [];
  const required: string[] = [];
  let additionalProperties: Json | false = false;
  for (const [key, value] of Object.entries(written)) {
    const [, field, optional, kind, description, optionalToo] = FIELD.exec(key) ?? [];
    if (field === undefined || (field === "" && kind !== "*")) {
      throw new Error(`"${key}" is no field's name`);
    }
    const schema = described(fieldSchema(kind, value, field), description);
    if (kind === "*") additionalProperties = schema;
    else if (optional ?? optionalToo) properties.push([field, nullable(schema)]);
    else {
      properties.push([field, schema]);
      required.push(field);
    }
  }
  return {
    type: "object",
    properties: Object.fromEntries(properties),
    required,
    additionalProperties,
  };
}
