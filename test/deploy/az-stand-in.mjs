// A stand-in for `az` that keeps one app in the file AZ_STATE. It is as strict as Azure where that matters:
// a deployment replaces all secrets and variables, and only a start hands them to the running server.
import { readFileSync, statSync, writeFileSync } from "node:fs";

const state = JSON.parse(readFileSync(process.env.AZ_STATE, "utf8"));
process.on("exit", () => writeFileSync(process.env.AZ_STATE, JSON.stringify(state)));

const args = process.argv.slice(2);
const command = args.join(" ").replace(/ --.*/, "");
state.calls.push(args.join(" "));

function fail(message) {
  console.error(`ERROR: ${message}`);
  process.exit(1);
}

/** az puts a file's text in the place of `@file` and `name=@file`. */
function flag(name) {
  if (!args.includes(`--${name}`)) fail(`the following arguments are required: --${name}`);
  return args[args.indexOf(`--${name}`) + 1].replace(/(?<=^|=)@(.+)/, (_all, file) => {
    if (statSync(file).mode & 0o077) fail(`others can read ${file}`);
    return readFileSync(file, "utf8").replace(/\n+$/, "");
  });
}

const pair = (name) => /^([^=]+)=(.*)$/s.exec(flag(name)).slice(1);
const without = (entries, ...names) => entries.filter(({ name }) => !names.includes(name));
const needGroup = () => state.group === flag("resource-group") || fail("(ResourceGroupNotFound)");
const needApp = () => (needGroup() && state.app?.name === flag("name")) || fail("(ResourceNotFound)");
const id = () =>
  `/subscriptions/0/resourceGroups/${state.group}/providers/Microsoft.App/containerapps/${state.app.name}`;

function start() {
  const { env, secrets } = state.app;
  state.running = {};
  for (const { name, value, secretRef } of env) {
    const text = secretRef ? (secrets.find((secret) => secret.name === secretRef).value ?? "") : value;
    state.running[name] = text.replace(/\$\$|\$\(([^)]*)\)/g, (all, other) =>
      all === "$$" ? "$" : (state.running[other] ?? all),
    );
  }
}

function put(changes) {
  const app = { revision: 0, ...state.app, ...changes };
  for (const { name } of app.secrets) {
    if (!/^[a-z\d]([a-z\d-]{0,18}[a-z\d])?$/.test(name)) fail(`(ContainerAppInvalidSecretName) ${name}`);
  }
  for (const { secretRef } of app.env) {
    if (secretRef && !app.secrets.some(({ name }) => name === secretRef))
      fail("(ContainerAppSecretRefNotFound)");
  }
  const isNew = JSON.stringify([app.image, app.env]) !== JSON.stringify([state.app?.image, state.app?.env]);
  state.app = { ...app, revision: app.revision + Number(isNew) };
  if (isNew) start();
}

const COMMANDS = {
  "group exists": () => state.group === flag("name"),
  "group create"() {
    Object.assign(state, { group: flag("name"), location: flag("location") });
  },
  // What main.bicep does. template.test.ts holds the two together.
  "deployment group create"() {
    needGroup();
    statSync(flag("template-file"));
    state.parameters = JSON.parse(flag("parameters")).parameters;
    const [name, token, image, kept] = ["name", "token", "image", "kept"].map(
      (key) => state.parameters[key].value,
    );
    if (image && !state.images.includes(image)) fail(`MANIFEST_UNKNOWN: ${image}`);
    const profile = state.parameters.consumptionOnly.value ? undefined : "Consumption";
    if (state.app && state.app.profile !== profile) fail("(ManagedEnvironmentCannotChangeWorkloadProfiles)");
    const own = [
      { name: "SEARCHWRIGHT_TOKEN", secretRef: "token" },
      { name: "SEARCHWRIGHT_PORT", value: image ? "8765" : "80" },
      { name: "SEARCHWRIGHT_ALLOWED_HOSTS", value: `${name}.apps.test` },
      { name: "SEARCHWRIGHT_PUBLIC_URL", value: `https://${name}.apps.test` },
    ];
    put({
      name,
      profile,
      container: "searchwright",
      image: image || "mcr.microsoft.com/k8se/quickstart:latest",
      secrets: [{ name: "token", value: token }, ...without(kept.secrets, "token")],
      env: [...own, ...without(kept.env, ...own.map((entry) => entry.name))],
    });
  },
  "acr build"() {
    if (!state.app || flag("registry") !== "registry") fail("(ResourceNotFound)");
    statSync(flag("file"));
    state.images.push(`registry.test/${flag("image")}`);
    state.app.secrets.push(...(state.storedDuringBuild ?? []));
  },
  rest() {
    if (flag("method") !== "post" || !flag("url").startsWith(`${id()}/listSecrets?api-version=`))
      fail("Not Found");
    writeFileSync(flag("output-file"), state.secretsAnswer ?? JSON.stringify({ value: state.app.secrets }));
  },
  "containerapp list"() {
    needGroup();
    if (!state.app) return [];
    const { name, container, image, secrets, env, revision, profile } = state.app;
    const configuration = {
      ingress: { fqdn: `${name}.apps.test` },
      registries: [{ server: "registry.test" }],
      secrets: secrets.map(({ value: _, ...rest }) => rest),
    };
    const template = { containers: [{ name: container, image, env }] };
    return [
      {
        id: id(),
        name,
        properties: {
          configuration,
          template,
          workloadProfileName: profile,
          latestRevisionName: `${name}--${revision}`,
        },
      },
    ];
  },
  "containerapp secret set"() {
    const [name, value] = pair("secrets");
    put({ secrets: [...without(state.app.secrets, name), { name, value }] });
  },
  "containerapp secret remove": () => put({ secrets: without(state.app.secrets, flag("secret-names")) }),
  "containerapp update"() {
    if (args.includes("--remove-env-vars"))
      return put({ env: without(state.app.env, flag("remove-env-vars")) });
    const [name, value] = pair("set-env-vars");
    put({ env: [...without(state.app.env, name), { name, secretRef: value.split("secretref:")[1] }] });
  },
  "containerapp revision restart"() {
    if (flag("revision") !== `${state.app.name}--${state.app.revision}`) fail("(RevisionNotFound)");
    start();
  },
};

if (!COMMANDS[command]) fail(`'${command}' is misspelled or not recognized by the system.`);
if (state.failing === command) fail("(InternalServerError)");
if (/^containerapp (?!list)/.test(command)) needApp();
const answer = COMMANDS[command]();
if (answer !== undefined) console.log(JSON.stringify(answer));
