import type { Rendered } from "./markdown/inline.js";
import { render } from "./markdown/render.js";
import { parsePage } from "./page.js";

/** All that a piece of HTML shows. Without a `url`, relative links keep only their text. */
export function renderHtml(html: string, url = "about:blank"): Rendered {
  return render([parsePage(html, url).visible], url);
}
