export { MOCK_CHALLENGE } from "./challenges.js";
export { startMockEngine } from "./mock-engine.js";
export type {
  MockEngine,
  MockEngineName,
  MockEngineOptions,
  MockMode,
  MockModeOptions,
  MockRequest,
  MockResult,
} from "./types.js";
