/** A page as it stands at one moment. */
export interface PageSnapshot {
  url: string;
  html: string;
  /** The HTTP status of the document, where it is known. */
  status?: number;
}

/** A link or button on a page. The first match is pressed. */
export interface Control {
  /** Standard CSS, which both a browser and cheerio understand. */
  selector: string;
}

/** The reply to one GET whose redirect was not followed. */
export interface LinkReply {
  /** The address that was asked for. */
  url: string;
  status: number;
  /** The `Location` header as sent, so possibly relative. */
  location?: string;
  /** The start of the body. */
  body: string;
}

/** What stands between a reader and a page. A person can pass all but `blocked`. */
export type Wall = "captcha" | "login" | "blocked";

/** Marks, in the HTML of `Tab.read({ markHidden: true })`, each element that people cannot see. */
export const HIDDEN_ATTRIBUTE = "data-searchwright-hidden";
