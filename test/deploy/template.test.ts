import { join } from "node:path";
import { expect, test } from "vitest";
import { tempDir } from "../support/resources.js";
import { evaluate, type Template } from "./arm.js";
import { DEPLOY, findProgram, skipBecause, standInAzure, start, WITH_INSTALL } from "./support.js";

test(
  "the Bicep compiles with no warning, and makes of the script's parameters what the stand-in does",
  WITH_INSTALL,
  async (context) => {
    const azure = standInAzure(context);
    const bicep = findProgram("bicep") ?? skipBecause(context, "neither bicep nor micromamba is installed");
    const build = [bicep.path, "build", "--no-restore", "--stdout", join(DEPLOY, "azure/main.bicep")];
    const { stdout, ...result } = await start(build, { env: { ...bicep.env, HOME: tempDir() } }).done;
    expect(result).toEqual({ code: 0, stderr: "" });

    const template: Template = JSON.parse(stdout);
    expect(template.resources.map(({ type }) => type.split("/")[1])).toEqual([
      "registries",
      "userAssignedIdentities",
      "roleAssignments",
      "workspaces",
      "managedEnvironments",
      "containerApps",
    ]);
    expect(template.parameters).toMatchObject({
      token: { type: "securestring" },
      kept: { type: "secureObject" },
    });
    const required = Object.keys(template.parameters).filter(
      (name) => !("defaultValue" in (template.parameters[name] ?? {})),
    );
    expect(required).toEqual(["token", "image", "kept"]);

    function expectApp(targetPort: number, probes: object[]) {
      const { app, parameters = {} } = azure.state();
      expect(Object.keys(template.parameters)).toEqual(expect.arrayContaining(Object.keys(parameters)));
      expect(evaluate(template.resources.at(-1)?.properties, template, parameters)).toMatchObject({
        configuration: {
          ingress: { external: true, allowInsecure: false, targetPort },
          secrets: app?.secrets,
        },
        template: {
          containers: [{ name: app?.container, image: app?.image, env: app?.env, probes }],
          scale: { minReplicas: 1, maxReplicas: 1 },
        },
      });
    }

    await azure.deploy(["--location", "westeurope", "--skip-build"]);
    expectApp(80, []);
    await azure.password(["set", "example.com"], "[hunter22]");
    await azure.deploy();
    expect(azure.state().running).toMatchObject({ "PWD_example.com": "[hunter22]" });
    expectApp(8765, Array(3).fill({ httpGet: { path: "/healthz", port: 8765 } }));
  },
);
