// Replaces the MCP SDK's Node shims in the command's bundle. Their validator, Ajv, is a third of all that
// `searchwright mcp` would load at start, and serves only elicitation, which no tool uses.
export { default as process } from "node:process";
export { CfWorkerJsonSchemaValidator as DefaultJsonSchemaValidator } from "@modelcontextprotocol/server/validators/cf-worker";
