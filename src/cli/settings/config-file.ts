import { dirname } from "node:path";
import * as z from "zod/mini";
import { clientOptionsSchema } from "../../client/options.js";
import type { SearchClientOptions } from "../../client/types.js";
import { check } from "../../core/util/check.js";
import { usageError } from "../errors.js";
import { parseJsonc } from "./jsonc.js";
import { driverName, engineName, SERVER_SETTINGS, type SettingValues, strategyName } from "./table.js";
import { readSettingsFile } from "./text-file.js";
import { path, pathFrom, type ValueParser } from "./values.js";

/** An engine, driver or strategy: the name of its function, and that function's options. */
export type ComponentConfig<Name extends string> = { name: Name } & Record<string, unknown>;

/** The client's options as plain data, which `openClient` turns into a client. */
export interface ClientConfig
  extends Omit<SearchClientOptions, "engines" | "drivers" | "captcha" | "store" | "logger"> {
  engines?: ComponentConfig<ReturnType<typeof engineName>>[];
  drivers?: ComponentConfig<ReturnType<typeof driverName>>[];
  captcha?: ComponentConfig<ReturnType<typeof strategyName>>;
}

/** What is left out takes the server's own default. */
export type ServerSettings = Pick<SettingValues, keyof typeof SERVER_SETTINGS>;

type ConfigFile = ClientConfig & { server?: ServerSettings };

const serverNames = Object.keys(SERVER_SETTINGS) as (keyof ServerSettings)[];
const part = z.union([z.string(), z.looseObject({ name: z.string() })]);
const parts = z.optional(z.array(part).check(z.minLength(1)));
const plainValue = z.optional(z.union([z.string(), z.number(), z.boolean(), z.array(z.string())]));
const serverShape: Record<string, z.ZodMiniType> = {
  ...Object.fromEntries(serverNames.map((name) => [name, plainValue])),
  fixed: z.optional(z.looseObject({})),
};

const schema = z.extend(z.omit(clientOptionsSchema, { store: true, logger: true }), {
  engines: parts,
  drivers: parts,
  captcha: z.optional(part),
  server: z.optional(z.strictObject(serverShape)),
  $schema: z.optional(z.string()),
});

/** Reads the file of `--config`. An engine's, driver's or strategy's options are checked when it is created. */
export async function readConfig(file: string): Promise<ConfigFile> {
  const json = parseJsonc(await readSettingsFile(file), file);
  const misplaced = serverNames.find((name) => name in Object(json));
  if (misplaced) throw usageError(`${file}: "${misplaced}" belongs under "server".`);
  const { engines, drivers, captcha, server, $schema: _, ...rest } = check(schema, json, file);
  const folder = dirname(file);

  function partOf<Name extends string>(
    given: z.output<typeof part>,
    read: ValueParser<Name>,
    at: string,
  ): ComponentConfig<Name> {
    const { name, ...options } = typeof given === "string" ? { name: given } : given;
    return { ...withPaths(options, folder), name: read(name, `${file}: ${at}`) };
  }

  return {
    ...withPaths(rest, folder),
    engines: engines?.map((given, index) => partOf(given, engineName, `engines[${index}]`)),
    drivers: drivers?.map((given, index) => partOf(given, driverName, `drivers[${index}]`)),
    captcha: captcha === undefined ? undefined : partOf(captcha, strategyName, "captcha"),
    server: Object.fromEntries(
      serverNames
        .filter((name) => String(server?.[name] ?? "") !== "")
        .map((name) => {
          const [{ read }, text] = [
            SERVER_SETTINGS[name],
            name === "fixed" ? JSON.stringify(server?.fixed) : String(server?.[name]),
          ];
          return [name, read === path ? pathFrom(folder, text) : read(text, `${file}: server.${name}`)];
        }),
    ),
  };
}

/** Paths start from the file's folder. A bare `executablePath` stays a command to be found on PATH. */
function withPaths<Options extends object>(options: Options, folder: string): Options {
  const entries = Object.entries(options).map(([name, value]) => {
    const isPath = name.endsWith("Dir") || (name === "executablePath" && /[/\\]/.test(String(value)));
    return [name, isPath && typeof value === "string" && value ? pathFrom(folder, value) : value];
  });
  return Object.fromEntries(entries);
}
