import { DynamicStructuredTool, type StructuredToolInterface } from "@langchain/core/tools";
import type { ToolClient } from "../tools/client.js";
import type { FixedOptions } from "../tools/tool.js";
import { type BoundTool, bindTools, type ToolOptions } from "../tools/toolbox.js";

export { SearchwrightLoader, type SearchwrightLoaderOptions } from "./langchain-loader.js";
export { SearchwrightRetriever, type SearchwrightRetrieverOptions } from "./langchain-retriever.js";
export type { FixedOptions, ToolClient, ToolOptions };

/**
 * searchwright's tools, for `createAgent` and `bindTools`. A failure is a result that tells the model what
 * to do; only an abort rejects.
 */
export function createTools(client: ToolClient, options: ToolOptions = {}): StructuredToolInterface[] {
  return bindTools(client, options, "createTools()").map(toLangChain);
}

/** Shows its schema to the model but lets any arguments through: the tool checks them, and says what to do. */
class OpenTool extends DynamicStructuredTool {
  override call(
    ...args: Parameters<DynamicStructuredTool["call"]>
  ): ReturnType<DynamicStructuredTool["call"]> {
    return super.call.apply(Object.create(this, { schema: { value: {} } }), args);
  }
}

function toLangChain(tool: BoundTool): StructuredToolInterface {
  return new OpenTool({
    name: tool.name,
    description: tool.description,
    schema: tool.inputSchema,
    async func(args, _, config) {
      const { text, image } = await tool.call(args, { signal: config?.signal });
      if (!image) return text;
      return [
        { type: "text", text },
        { type: "image_url", image_url: { url: `data:${image.mimeType};base64,${image.data}` } },
      ];
    },
  });
}
