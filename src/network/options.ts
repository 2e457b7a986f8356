import * as z from "zod/mini";
import { parsePattern } from "./policy/patterns.js";
import { parseProxyUrl } from "./proxy/upstream.js";

const patterns = z.array(
  z.string().check(
    z.refine((text) => parsePattern(text) !== undefined, {
      error: "must be a host, host:port, *.domain or CIDR range, with no scheme or path",
    }),
  ),
);

const proxyUrl = z.string().check(({ value, issues }) => {
  if (parseProxyUrl(value)) return;
  issues.push({
    code: "custom",
    message:
      "must be an http or https URL such as http://proxy.example:8080, with any password percent-encoded",
    // A URL that does not parse can have its password anywhere before the last "@".
    input: value.replace(/^(\w+:\/\/)?.*@/s, "$1…@"),
  });
});

/** The `network` option. */
export const networkSchema = z.strictObject({
  allowPrivate: z.optional(z.union([z.boolean(), patterns])),
  allowFakeIp: z.optional(z.boolean()),
  allowHosts: z.optional(patterns),
  denyHosts: z.optional(patterns),
  proxy: z.optional(
    z.strictObject({ url: proxyUrl, bypass: z.optional(z.union([z.string(), z.array(z.string())])) }),
  ),
});
