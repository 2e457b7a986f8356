export { type HttpOptions, http } from "./http.js";
