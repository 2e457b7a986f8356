import { ensureBuild } from "../../.ci/setup.mjs";

/** Brings `dist` up to date, so that the tests run what users run. */
export default function build() {
  ensureBuild();
}
