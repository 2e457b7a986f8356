export { type FileStoreOptions, fileStore } from "./file.js";
