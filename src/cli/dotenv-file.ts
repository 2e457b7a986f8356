import { parse } from "dotenv";
import { readSettingsFile } from "./text-file.js";

/** The variables of a `.env` file. They do not reach `process.env`. */
export async function readDotenv(file: string): Promise<Record<string, string>> {
  return parse(await readSettingsFile(file));
}
