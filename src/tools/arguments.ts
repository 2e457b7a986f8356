import * as z from "zod/mini";

/** The part of JSON Schema that every model provider accepts. */
export interface JsonSchema {
  type?: string;
  description?: string;
  enum?: unknown[];
  items?: JsonSchema;
  properties?: Record<string, JsonSchema>;
  required?: string[];
}

/** A required argument, with what the model is told about it. */
export function required<S extends z.ZodMiniType>(schema: S, description: string): S {
  return schema.check(z.describe(description));
}

/** An optional argument. Put its default in the description: LangChain shows `z.default` as required. */
export function optional<S extends z.ZodMiniType>(schema: S, description?: string): z.ZodMiniOptional<S> {
  return z.optional(description ? required(schema, description) : schema);
}

/** The schema that models are shown: names, types and descriptions, without the bounds that some reject. */
export function publishedSchema(input: z.ZodMiniObject): JsonSchema {
  return plain(z.toJSONSchema(input, { io: "input" }) as JsonSchema);
}

function plain({ type, description, items, properties, required, enum: values }: JsonSchema): JsonSchema {
  return {
    ...(type && { type }),
    ...(description && { description }),
    ...(values && { enum: values }),
    ...(items && { items: plain(items) }),
    ...(properties && {
      properties: Object.fromEntries(Object.entries(properties).map(([name, field]) => [name, plain(field)])),
    }),
    ...(required && { required }),
  };
}

/**
 * Turns what a model sent into what it meant: `null` and `""` for an optional argument are left out, `"3"`
 * is 3, `"true"` is true, one value is a list of one, and `maxTokens` is `max_tokens`. What makes no sense
 * is left as it is, for the check that follows to name.
 */
export function readArguments(
  schema: JsonSchema,
  sent: unknown,
  aliases: Record<string, string> = {},
): { args: Record<string, unknown>; ignored: string[] } {
  const fields = Object.entries(schema.properties ?? {});
  const args: Record<string, unknown> = {};
  const ignored: string[] = [];
  for (const [key, value] of Object.entries(isObject(sent) ? sent : {})) {
    const [name, field] =
      fields.find(([known]) => loosely(known) === loosely(key) || known === aliases[key]) ?? [];
    if (!schema.required?.includes(name ?? "") && isBlank(value, field)) continue;
    if (!name || !field) ignored.push(key);
    else if (value !== null && (key === name || !(name in args))) args[name] = convert(field, value, aliases);
  }
  return { args, ignored };
}

function convert(schema: JsonSchema, value: unknown, aliases: Record<string, string>): unknown {
  const word = typeof value === "string" ? value.trim().toLowerCase() : undefined;
  if (schema.enum)
    return schema.enum.find((known) => String(known).toLowerCase() === (word ?? String(value))) ?? value;
  switch (schema.type) {
    case "string":
      return typeof value === "number" || typeof value === "boolean" ? String(value) : value;
    case "integer":
    case "number":
      return word && Number.isFinite(Number(word)) ? Number(word) : value;
    case "boolean":
      return TRUTH.get(word ?? value) ?? value;
    case "array": {
      // No choice of an enum has a comma in it, so `outline,links` is two of them.
      const list = word?.startsWith("[")
        ? parseIfJson(value)
        : ((schema.items?.enum && word?.split(",")) ?? value);
      return [list].flat().map((item) => convert(schema.items ?? {}, item, aliases));
    }
    case "object": {
      const object = word?.startsWith("{") ? parseIfJson(value) : value;
      return schema.properties && isObject(object) ? readArguments(schema, object, aliases).args : object;
    }
    default:
      return value;
  }
}

const TRUTH = new Map<unknown, boolean>([
  ...["true", "yes", "on", "1", 1].map((word) => [word, true] as const),
  ...["false", "no", "off", "0", 0].map((word) => [word, false] as const),
]);

function isBlank(value: unknown, schema: JsonSchema | undefined): boolean {
  if (typeof value !== "string") return value === null || value === undefined;
  // In free text, "none" may well be meant.
  const isFreeText = (schema?.items ?? schema)?.type === "string" && !schema?.enum;
  return value.trim() === "" || (!isFreeText && /^(null|none|undefined)$/i.test(value));
}

/** What JSON text holds, or else the text itself. */
export function parseIfJson(json: unknown): unknown {
  try {
    return JSON.parse(String(json));
  } catch {
    return json;
  }
}

function loosely(name: string): string {
  return name.replaceAll("_", "").toLowerCase();
}

/** Whether a JSON value is an object, and not a list. */
export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
