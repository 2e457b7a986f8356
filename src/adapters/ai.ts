import type { ToolClient } from "../tools/client.js";
import type { FixedOptions } from "../tools/tool.js";
import { type BoundTool, bindTools, type ToolOptions } from "../tools/toolbox.js";
import { type OpenSchema, openSchema } from "./standard-schema.js";

export type { FixedOptions, OpenSchema, ToolClient, ToolOptions };

/** What a tool gives: its result as text, which is JSON for most tools, and with a screenshot the picture. */
export type AiToolOutput = string | { text: string; image: { data: string; mimeType: string } };

/** A tool in the AI SDK's form. */
export interface AiTool {
  /** What the model is told about the tool. */
  description: string;
  /** The arguments, as the model sees them. */
  inputSchema: OpenSchema;
  /** Runs the tool. It rejects only on an abort. */
  execute(input: Record<string, unknown>, options?: { abortSignal?: AbortSignal }): Promise<AiToolOutput>;
  /** Turns the output into the text, or text and image, that the model reads. */
  toModelOutput(result: { output: AiToolOutput }):
    | { type: "text"; value: string }
    | {
        type: "content";
        value: ({ type: "text"; text: string } | { type: "image-data"; data: string; mediaType: string })[];
      };
}

/**
 * searchwright's tools by name, for the `tools` of `generateText`, `streamText` and agents. A failure is a
 * result that tells the model what to do; only an abort rejects.
 */
export function createTools(client: ToolClient, options: ToolOptions = {}): Record<string, AiTool> {
  return Object.fromEntries(
    bindTools(client, options, "createTools()").map((tool) => [tool.name, toAi(tool)]),
  );
}

function toAi(tool: BoundTool): AiTool {
  return {
    description: tool.description,
    inputSchema: openSchema(tool.inputSchema),
    async execute(input, options) {
      const { text, image } = await tool.call(input, { signal: options?.abortSignal });
      return image ? { text, image } : text;
    },
    toModelOutput({ output }) {
      if (typeof output === "string") return { type: "text", value: output };
      const { data, mimeType: mediaType } = output.image;
      return {
        type: "content",
        value: [
          { type: "text", text: output.text },
          { type: "image-data", data, mediaType },
        ],
      };
    },
  };
}
