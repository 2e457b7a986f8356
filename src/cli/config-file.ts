import { type ParseError, parse } from "jsonc-parser";
import { usageError } from "./command.js";
import type { ClientConfig, ServerSettings } from "./settings.js";
import { readSettingsFile } from "./text-file.js";

export type ConfigFile = ClientConfig & { server?: ServerSettings };

/** Reads the file of `--config`. */
export async function readConfig(file: string): Promise<ConfigFile> {
  const errors: ParseError[] = [];
  const config = parse(await readSettingsFile(file), errors, { allowTrailingComma: true });
  if (errors.length > 0) throw usageError(`${file} is not valid JSON.`);
  return config;
}
