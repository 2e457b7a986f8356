import { hash } from "node:crypto";
import type { LoadedPage } from "../fetch/load/types.js";
import type { Scope } from "./scope.js";
import { keyOf, looseKeyOf, pageNumberOf } from "./urls.js";

/** The names by which a page is recognised when it comes again. */
export interface Identity {
  /** Its URL's key, and a digest that is equal for the same content at a like URL, such as with `?ref=nav`. */
  keys: string[];
  /** Its canonical URL, if that is in scope and is another page's. */
  canonical?: URL;
}

export function identityOf({ document }: LoadedPage, url: URL, scope: Scope): Identity {
  const digest = hash("sha1", `${looseKeyOf(url)}\n${document.title}\n${document.text}`, "base64url");
  const keys = [keyOf(url), digest];
  const declared = document.data?.canonicalUrl;
  const canonical = declared ? scope.resolve(declared) : undefined;
  if (!canonical || keyOf(canonical) === keys[0]) return { keys };
  // Many sites name the first part of a paginated text as the canonical URL of every part.
  if (pageNumberOf(url) !== pageNumberOf(canonical)) return { keys };
  const [own, other] = [looseKeyOf(url), looseKeyOf(canonical)];
  if (own === other && url.search === canonical.search) return { keys: [...keys, keyOf(canonical)] };
  // A template that names the home page as the canonical URL of every page is a common mistake.
  const isHome = [scope.root, new URL("/", url)].some((home) => looseKeyOf(home) === other);
  return isHome && own !== other ? { keys } : { keys, canonical };
}
