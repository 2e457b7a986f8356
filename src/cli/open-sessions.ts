import { BrowserSessions } from "../sessions/sessions.js";
import type { Settings } from "./settings/load.js";
import { readSecretsFile } from "./settings/secrets-file.js";

/** The sessions that the settings describe, and what the user should hear about their secrets. Starts no browser. */
export async function openSessions(
  settings: Settings,
): Promise<{ sessions: BrowserSessions; notices: string[] }> {
  const { secretsFile, maxSessions, idleTimeoutMs, noEvaluate } = settings.server;
  const { network } = settings.client;
  const { executablePath, args, allowManagedProxy } = settings.stealth;
  const file = secretsFile ? await readSecretsFile(secretsFile) : { secrets: {}, notices: [] };
  const variables = Object.entries(settings.env)
    .filter(([name]) => name.startsWith("PWD_"))
    .map(([name, password]) => [name.slice("PWD_".length).toLowerCase(), password]);
  const sessions = new BrowserSessions({
    // A demo reaches no other machine.
    network: settings.demo ? { ...network, allowHosts: ["127.0.0.1", "localhost"] } : network,
    executablePath,
    args,
    allowManagedProxy,
    secrets: { ...file.secrets, ...Object.fromEntries(variables) },
    maxSessions,
    idleTimeoutMs,
    evaluate: !noEvaluate,
  });
  return { sessions, notices: [...file.notices, ...sessions.warnings] };
}
