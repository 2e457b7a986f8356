import { hash } from "node:crypto";
import { html } from "./html.js";
import type { MockCall, MockReply } from "./server.js";

export const PICTURE_SIZE = { width: 640, height: 480 };

const idOf = (url: string): string => hash("sha1", url).slice(0, 12);

/** The picture that goes with the page at `url`. */
export function pictureUrl(origin: string, url: string): string {
  return `${origin}/pictures/${idOf(url)}.svg`;
}

/** An engine's small copy of the picture or page at `url`. */
export function thumbnailUrl(origin: string, url: string): string {
  return `${origin}/th?id=${idOf(url)}`;
}

/** Answers a request for a picture or a thumbnail, on any of the mock's servers. */
export function pictureReply({ request }: MockCall): MockReply | undefined {
  if (request.path !== "/th" && !request.path.startsWith("/pictures/")) return undefined;
  const { width, height } = PICTURE_SIZE;
  return {
    type: "image/svg+xml",
    body: html`<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}">
      <rect width="100%" height="100%" fill="#cde"/><text x="50%" y="50%" text-anchor="middle">A made-up picture</text></svg>`,
  };
}
