import { OPAQUE, type Site } from "../links.js";

export function bingSite(baseUrl: string | undefined): Site {
  return {
    home: "https://www.bing.com",
    hosts: /(?:^|\.)bing\.com$/,
    baseUrl,
    unwrap(path, parameters) {
      if (path === "/news/apiclick.aspx") return parameters.get("url") ?? "";
      if (path !== "/ck/a") return undefined;
      const data = parameters.get("u") ?? "";
      if (/^https?:/.test(data)) return data;
      const target = data.startsWith("a1") ? Buffer.from(data.slice(2), "base64url").toString() : "";
      return /^(?:[a-z]+:|\/)/i.test(target) && !target.includes("\uFFFD") ? target : OPAQUE;
    },
  };
}
