#!/usr/bin/env node
import { createHash } from "node:crypto";
import { createInterface } from "node:readline/promises";
import { text } from "node:stream/consumers";
import { domainToASCII } from "node:url";
import { az, findApp, privateFile, restart, script, UsageError } from "./az.mjs";

const usage = `Keeps the passwords that browser_login fills in, as secrets of the Container App.
A change restarts the app, which ends its browser sessions.

Usage: node examples/deploy/azure/password.mjs COMMAND --resource-group GROUP [--name NAME]

  set HOST     Ask for the password of HOST, or read it from a pipe, and store it
  remove HOST  Remove it
  list         Name the hosts that have one

HOST is the exact hostname of the sign-in page, such as login.example.com.`;

const PREFIX = "PWD_";

await script({ usage, allowPositionals: true }, async (target, _flags, [command, ...words]) => {
  if (command === "list" && words.length === 0) return list(target);
  if (command === "set" && words.length === 1) return set(target, hostOf(words[0]));
  if (command === "remove" && words.length === 1) return remove(target, hostOf(words[0]));
  throw new UsageError("Give set HOST, remove HOST or list. A password is never an argument.");
});

async function list(target) {
  const { env } = await appOf(target);
  const variables = env.filter(({ name }) => name.startsWith(PREFIX));
  for (const { name } of variables) console.log(name.slice(PREFIX.length));
}

async function set(target, host) {
  const { env, revision } = await appOf(target);
  const [variable, secret] = [PREFIX + host, secretNameOf(host)];
  const file = privateFile(escapeDollars(checked(await readPassword(host))));
  const app = { "resource-group": target.group, name: target.name };
  await az("containerapp secret set", { ...app, secrets: `${secret}=@${file}` });
  // A new variable makes a new revision, which starts by itself.
  if (env.some(({ name, secretRef }) => name === variable && secretRef === secret))
    await restart(target, revision);
  else await az("containerapp update", { ...app, "set-env-vars": `${variable}=secretref:${secret}` });
  console.log(`Stored the password of ${host}.`);
}

async function remove(target, host) {
  const { env, secretNames } = await appOf(target);
  const [variable, secret] = [PREFIX + host, secretNameOf(host)];
  const [hasVariable, hasSecret] = [env.some(({ name }) => name === variable), secretNames.includes(secret)];
  if (!hasVariable && !hasSecret)
    throw new Error(`No password is stored for ${host}. \`list\` names the hosts.`);
  const app = { "resource-group": target.group, name: target.name };
  // Azure refuses to remove a secret that a variable still names.
  if (hasVariable) await az("containerapp update", { ...app, "remove-env-vars": variable });
  if (hasSecret) await az("containerapp secret remove", { ...app, "secret-names": secret });
  console.log(`Removed the password of ${host}.`);
}

async function appOf(target) {
  const app = await findApp(target);
  if (!app) throw new Error(`There is no app ${target.name} in ${target.group}. Run deploy.mjs first.`);
  return app;
}

/** The hostname as a browser spells it. */
function hostOf(word) {
  const host = /[/\\?#]/.test(word) ? "" : domainToASCII(word).replace(/\.$/, "");
  if (/^[\w-]+(\.[\w-]+)*$/.test(host) && host.length <= 253) return host;
  throw new UsageError("HOST must be a hostname, with no scheme, port or path.");
}

/** A name holds no dots and, in older versions of az, 20 characters. A hash keeps a-b.com and a.b.com apart. */
function secretNameOf(host) {
  return `pwd-${createHash("sha256").update(host).digest("hex").slice(0, 16)}`;
}

async function readPassword(host) {
  if (!process.stdin.isTTY) return (await text(process.stdin)).replace(/\r?\n$/, "");
  // With no output, readline edits the line and echoes nothing.
  const terminal = createInterface({ input: process.stdin, terminal: true, historySize: 0 });
  const lines = terminal[Symbol.asyncIterator]();
  const ask = async (prompt) => {
    process.stderr.write(prompt);
    const { value, done } = await lines.next();
    process.stderr.write("\n");
    if (done) throw new Error("Cancelled. Nothing was stored.");
    return value;
  };
  try {
    const password = await ask(`Password for ${host}: `);
    if ((await ask("Once more: ")) !== password) throw new Error("The two differ. Nothing was stored.");
    return password;
  } finally {
    terminal.close();
  }
}

function checked(password) {
  const { length } = [...password];
  if (length < 6 || length > 256) throw new Error("The server takes only passwords of 6 to 256 characters.");
  if (/[\0\r\n]/.test(password)) throw new Error("A password must be one line of text.");
  if (/^(keyvaultref|identityref):/.test(password)) {
    throw new Error("az would take that password for a reference to Key Vault, and cannot store it.");
  }
  return password;
}

/** On the way into a variable, Container Apps turns `$$` into `$` and `$(NAME)` into that variable's value. */
function escapeDollars(password) {
  return /\$\$|\$\([A-Z][\w.-]*\)/.test(password) ? password.replaceAll("$", () => "$$") : password;
}
