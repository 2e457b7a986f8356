import type { JsonSchema } from "../tools/arguments.js";

/** A Standard Schema with a JSON Schema, which MCP v2 and the AI SDK take with no import. */
export interface OpenSchema {
  readonly "~standard": {
    readonly version: 1;
    readonly vendor: string;
    readonly types?: { input: Record<string, unknown>; output: Record<string, unknown> };
    validate(value: unknown): { value: Record<string, unknown> };
    readonly jsonSchema: Record<"input" | "output", () => Record<string, unknown>>;
  };
}

/** Publishes `schema` and lets every value through: the tool checks it, and can say what to do. */
export function openSchema(schema: JsonSchema): OpenSchema {
  // A copy each time, since the AI SDK changes what it is given.
  const published = (): Record<string, unknown> => ({ ...structuredClone(schema) });
  return {
    "~standard": {
      version: 1,
      vendor: "searchwright",
      validate: (value) => ({ value: value as Record<string, unknown> }),
      jsonSchema: { input: published, output: published },
    },
  };
}
