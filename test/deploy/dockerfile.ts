import { readFileSync } from "node:fs";
import { join } from "node:path";
import { DEPLOY } from "./support.js";

export const DOCKERFILE = join(DEPLOY, "Dockerfile");

const [, build = "", final = ""] = readFileSync(DOCKERFILE, "utf8")
  .replaceAll("\\\n", "")
  .split(/^FROM /m);

/** What follows each use of an instruction in a stage. */
const all = (stage: string, instruction: string) =>
  [...stage.matchAll(new RegExp(`^${instruction} (.*)`, "gm"))].map(([, rest = ""]) => rest);
const last = (instruction: string) => all(final, instruction).at(-1) ?? "";
const sources = (stage: string) =>
  all(stage, "COPY").flatMap((rest) =>
    rest
      .split(" ")
      .slice(0, -1)
      .filter((word) => !word.startsWith("--")),
  );

/** The Dockerfile, as data. A command that is not in exec form fails to parse. */
export const image = {
  context: sources(build),
  buildCommand: all(build, "RUN").find((line) => line.includes("npm run build")) ?? "",
  contents: sources(final).map((path) => path.replace("/app/", "")),
  env: Object.fromEntries(
    last("ENV")
      .split(/\s+/)
      .map((pair) => pair.split("=")),
  ) as Record<string, string>,
  user: last("USER"),
  port: Number(last("EXPOSE")),
  volumes: JSON.parse(last("VOLUME")) as string[],
  entrypoint: JSON.parse(last("ENTRYPOINT")) as string[],
  command: JSON.parse(last("CMD")) as string[],
  healthCheck: JSON.parse(last("HEALTHCHECK").replace(/.*? CMD /, "")) as string[],
};
