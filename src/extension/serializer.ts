// Injected as a file: `executeScript` can send only one function's source, and the serialiser has several.
import { serializePage } from "../in-page/serialize.js";

Object.assign(globalThis, { serializePage });
