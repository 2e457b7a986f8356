import type { PageData, PageLink } from "../../core/page-fields.js";

/** A place that a URL's fragment can name: an element's `id`, or the start of a PDF's `page`. */
export interface Anchor {
  offset: number;
  id?: string;
  page?: number;
  /** Set for the id of a wrapper around most of the page, which is too imprecise to cite. */
  isWrapper?: true;
}

/** An entry of a definition list: its terms from `start`, and what they mean from `body` to `end`. */
export interface Definition {
  start: number;
  body: number;
  end: number;
}

/**
 * What a reader knows of a document beyond its text. It is plain JSON that depends on no option of the
 * presentation. Offsets are into the `markdown` as it was read; `offsetMap` carries them over to any other form.
 */
export interface Structure {
  /** In page order. Of several at one offset, the first is the best to cite. */
  anchors?: Anchor[];
  /** In page order. They can nest. */
  definitions?: Definition[];
  links?: PageLink[];
  /** The URLs of its next page and of the frames of its frameset. */
  namedPages?: string[];
  data?: PageData;
  /** Set for each field of which a size limit left something out. */
  truncated?: { links?: boolean; data?: boolean };
}
