#!/usr/bin/env node
import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { az, findApp, privateFile, restart, run, script, UsageError } from "./az.mjs";

const usage = `Tests searchwright, builds its image in Azure and runs it as a Container App.
Deploying again keeps the app's token, passwords and variables.

Usage: node examples/deploy/azure/deploy.mjs --resource-group GROUP [options]

  -g, --resource-group GROUP  Made if it does not exist
  -l, --location REGION       Where to make the group, such as westeurope
  -n, --name NAME             The app's name (searchwright)
      --image IMAGE           Run this image, and neither test nor build
      --skip-tests            Do not run npm test first
      --skip-build            Apply only the template, and keep the running image
      --new-token             Replace the bearer token

A first or new token is SEARCHWRIGHT_TOKEN, or else MCP_BEARER_TOKEN, or else a random one.`;

const options = {
  location: { type: "string", short: "l" },
  image: { type: "string" },
  "skip-tests": { type: "boolean" },
  "skip-build": { type: "boolean" },
  "new-token": { type: "boolean" },
};

await script({ usage, options }, async (target, flags) => {
  const { group, name } = target;
  const hasGroup = await az("group exists", { name: group });
  if (!hasGroup && !/^[\w ]+$/.test(flags.location ?? "")) {
    throw new UsageError(`There is no resource group ${group}. To make it, give its region as --location.`);
  }
  let app = hasGroup ? await findApp(target) : undefined;
  const token = !app || flags["new-token"] ? newToken() : undefined;
  const builds = !flags["skip-build"] && !flags.image;
  if (builds && !flags["skip-tests"]) await run("npm", ["test"]);
  if (!hasGroup) await az("group create", { name: group, location: flags.location });

  // The image is built in the registry, so a first run has to make that before it has an image.
  if (!app || !builds) app = await applyTemplate(target, { token, image: flags.image });
  if (builds) app = await applyTemplate(target, { token, image: await build(app.registry) });
  else if (flags["new-token"]) await restart(target, app.revision);

  console.log(`Image: ${app.image}`);
  console.log(`MCP:   https://${app.host}/mcp`);
  console.log(
    `Token: az containerapp secret show -g ${group} -n ${name} --secret-name token --query value -o tsv`,
  );
});

function newToken() {
  const { SEARCHWRIGHT_TOKEN, MCP_BEARER_TOKEN } = process.env;
  const token = SEARCHWRIGHT_TOKEN || MCP_BEARER_TOKEN || randomBytes(32).toString("hex");
  if (/^[\w.~+/=-]{16,}$/.test(token)) return token;
  throw new Error("The token must be 16 or more letters, digits and -._~+/=. Unset it to get a random one.");
}

/** Builds in the registry, which also pushes. The tag is new each time, so that the app gets a new revision. */
async function build(registry) {
  const image = `searchwright:${new Date().toISOString().replace(/\D/g, "")}`;
  console.error(`Building ${image}…`);
  const [registryName] = registry.split(/[.-]/);
  await run("az", [
    "acr",
    "build",
    "--registry",
    registryName,
    "--image",
    image,
    "--file",
    "examples/deploy/Dockerfile",
    ".",
  ]).catch((error) => {
    const steps = [
      `az acr login --name ${registryName}`,
      `docker build --platform linux/amd64 --file examples/deploy/Dockerfile --tag ${registry}/${image} .`,
      `docker push ${registry}/${image}`,
    ];
    throw new Error(
      `${error.message}\nIf your subscription may not build images, as with free credits, run:\n  ` +
        `${steps.join("\n  ")}\nThen deploy again with --image ${registry}/${image}`,
    );
  });
  return `${registry}/${image}`;
}

/** Deploys main.bicep, changing the token and the image only where they are given, and returns the app. */
async function applyTemplate(target, { token, image }) {
  // Read at the last moment, so that a password that was stored during the build is kept too.
  const app = await findApp(target);
  const secrets = app ? await readSecrets(app) : [];
  const values = {
    name: target.name,
    token: token ?? secrets.find((secret) => secret.name === "token")?.value,
    image: image ?? (app && !app.image.includes("/k8se/quickstart:") ? app.image : ""),
    consumptionOnly: Boolean(app && !app.workloadProfile),
    kept: { secrets, env: app?.env ?? [] },
  };
  if (!values.token) throw new Error("The app has no token to keep. Deploy again with --new-token.");
  const parameters = Object.fromEntries(Object.entries(values).map(([key, value]) => [key, { value }]));
  console.error("Deploying main.bicep…");
  await az("deployment group create", {
    "resource-group": target.group,
    name: target.name,
    "template-file": "examples/deploy/azure/main.bicep",
    parameters: `@${privateFile(JSON.stringify({ contentVersion: "1.0.0.0", parameters }))}`,
  });
  const deployed = await findApp(target);
  if (!deployed) throw new Error("Azure does not list the app yet. Run this again in a minute.");
  return deployed;
}

/** Every secret of the app, or an error. `az containerapp secret list` answers a failure with an empty list. */
async function readSecrets({ id, secretNames }) {
  const stop = (reason) =>
    new Error(`Stopped before deploying, which would have dropped the app's secrets: ${reason}`);
  // Through a file, since az's output loses whatever the console's encoding lacks.
  const file = privateFile();
  let listed;
  try {
    await az("rest", {
      method: "post",
      url: `${id}/listSecrets?api-version=2024-03-01`,
      "output-file": file,
    });
    listed = JSON.parse(readFileSync(file, "utf8")).value ?? [];
  } catch (error) {
    // A syntax error quotes its input.
    throw stop(error instanceof SyntaxError ? "Azure's list of them is not JSON." : error.message);
  }
  const secrets = listed.map(({ name, value, keyVaultUrl, identity }) =>
    keyVaultUrl ? { name, keyVaultUrl, identity } : { name, value },
  );
  const readable = secrets
    .filter((secret) => secret.value || secret.keyVaultUrl)
    .map((secret) => secret.name);
  const missing = secretNames.filter((name) => !readable.includes(name));
  if (missing.length > 0) throw stop(`Azure gave no value for ${missing.join(", ")}.`);
  return secrets;
}
