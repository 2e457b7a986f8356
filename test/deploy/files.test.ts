import { copyFileSync, mkdirSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { validate } from "dockerfile-utils";
import { expect, test } from "vitest";
import { tempDir } from "../support/resources.js";
import { DOCKERFILE, image } from "./dockerfile.js";
import { DEPLOY, findProgram, ROOT, skipBecause, start, WITH_INSTALL } from "./support.js";

test("the Dockerfile lints clean", () => {
  const text = readFileSync(DOCKERFILE, "utf8");
  expect(validate(text)).toEqual([]);
  expect(validate(`${text}EXPOSE nothing\n`)).toHaveLength(1);
});

test("the image runs node under an init process, not as root, with its state on a volume", () => {
  expect([...image.entrypoint, ...image.command].slice(0, 3)).toEqual(["tini", "--", "node"]);
  expect(image.user).toMatch(/^[1-9]\d*:[1-9]\d*$/);
  expect(image.volumes).toEqual([image.env.SEARCHWRIGHT_STATE_DIR]);
  expect(String(image.port)).toBe(image.env.PORT);
});

test("the build is sent only what it copies", () => {
  const [first, ...rest] = readFileSync(join(ROOT, ".dockerignore"), "utf8").match(/^[^#\n].*/gm) ?? [];
  expect(first).toBe("*");
  expect(rest.sort()).toEqual(image.context.map((path) => `!${path}`).sort());
});

test(
  "the compose file needs a token, publishes on loopback and takes passwords as they are",
  WITH_INSTALL,
  async (context) => {
    const compose =
      findProgram("docker-compose") ??
      skipBecause(context, "neither docker-compose nor micromamba is installed");
    const version = (await start([compose.path, "version", "--short"]).done).stdout.trim();
    if (/^v?(1\.|2\.[12]?\d\.)/.test(version)) skipBecause(context, `Compose ${version} is older than 2.30`);
    // A copy, since the real folder may hold a user's own .env and passwords.env.
    const root = realpathSync(tempDir());
    const cwd = join(root, "examples/deploy");
    mkdirSync(cwd, { recursive: true });
    copyFileSync(join(DEPLOY, "compose.yaml"), join(cwd, "compose.yaml"));
    const config = (env: object) =>
      start([compose.path, "config", "--format", "json"], { cwd, env: { HOME: root, ...env } }).done;
    const service = async () => {
      const { stdout, ...result } = await config({ SEARCHWRIGHT_TOKEN: "secret" });
      expect(result).toEqual({ code: 0, stderr: "" });
      // What compose prints is a compose file again, in which $ is written $$.
      return JSON.parse(stdout.replaceAll("$$", "$")).services.searchwright;
    };

    expect(await config({})).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("SEARCHWRIGHT_TOKEN"),
    });
    expect(await service()).toMatchObject({
      build: { context: root, dockerfile: "examples/deploy/Dockerfile" },
      ports: [{ host_ip: "127.0.0.1", target: image.port }],
      volumes: [{ type: "volume", target: image.volumes[0] }],
      shm_size: String(2 ** 30),
    });
    const password = `"pa$$ $HOME #'\\n`;
    writeFileSync(join(cwd, "passwords.env"), `PWD_login.my-site.com=${password}\n`);
    expect((await service()).environment).toEqual({
      SEARCHWRIGHT_TOKEN: "secret",
      "PWD_login.my-site.com": password,
    });
  },
);
