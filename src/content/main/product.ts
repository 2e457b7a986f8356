import { measure } from "../html/measure.js";
import {
  closest,
  createElement,
  type Element,
  find,
  findOutermost,
  isElement,
  namesOf,
  textOf,
  walk,
  withAncestors,
} from "../html/tree.js";
import { oneLine } from "../text.js";
import { anyWord, PRICE, pruneParts } from "./boilerplate.js";
import { PLATFORM } from "./platforms.js";

const REVIEWS = anyWord(`reviews? testimonials? questions qa ugc ${PLATFORM.reviews}`);
const SHOP_PART = anyWord(
  "shipping delivery returns? financing size-(guide|chart) gallery thumbnails? wishlist",
);
const ADD_TO_CART = /add to (cart|bag|basket)|in den warenkorb|ajouter au panier/i;
const SLIDES = anyWord("carousel slider swiper");

/** From this size on, a page's reviews would bury the product itself. */
const MANY_REVIEWS = 1000;

export function isReviews(element: Element): boolean {
  const isRatingChart = element.size > 150 && element.prose < element.size * 0.3;
  return (element.size > MANY_REVIEWS || isRatingChart) && REVIEWS.test(namesOf(element));
}

/** The box with a product's name and price. */
export function offerOf(headline: Element | undefined): Element | undefined {
  const box = closest(headline, (outer) => outer.size > 5000 || PRICE.test(textOf(outer)));
  return box && box.size <= 5000 ? box : undefined;
}

/** Whether the page offers one thing for sale, as opposed to a list of them. */
export function sellsOneThing(root: Element, headline: Element | undefined): boolean {
  const isBuyButton = (element: Element): boolean =>
    /^(button|input|a)$/.test(element.tag) &&
    element.size < 40 &&
    ADD_TO_CART.test(element.attrs.value ?? textOf(element));
  const count = findOutermost(root, isBuyButton).length;
  const offer = count > 0 && count <= 3 ? offerOf(headline) : undefined;
  return offer !== undefined && find(offer.parent ?? offer, isBuyButton) !== undefined;
}

/** Texts about the product that shops put in drawers, which are marked up like dialogs and sidebars. */
export function descriptionsOf(main: Element): Element[] {
  const isText = (element: Element): boolean =>
    element.prose > 100 && /\b(description|accordion-content)\b/.test(namesOf(element));
  return findOutermost(main, (element) => isReviews(element) || isText(element))
    .filter(isText)
    .slice(0, 1);
}

/** Removes other products, long runs of reviews and the shop's terms. */
export function trimProduct(root: Element, kept: Set<Element>, teasers: Set<Element>): void {
  const described = withAncestors(
    findOutermost(root, (element) => element.prose > 100 && /\bdescription\b/.test(namesOf(element))),
  );
  const isParagraph = (node: Element | string): boolean => isElement(node) && node.tag === "p";
  const said = new Set<string>();
  // Shops write a description once for each size of screen.
  const copies = new Set(
    findOutermost(root, (element) => {
      const isBox = element.prose > 100 && element.size < 5000 && element.children.some(isParagraph);
      const text = isBox ? oneLine(textOf(element), 10_000) : "";
      return text && (said.has(text) || !said.add(text));
    }),
  );
  pruneParts(root, (element) => {
    if (copies.has(element)) return true;
    if (kept.has(element)) return false;
    if (teasers.has(element) || isReviews(element)) return true;
    const names = namesOf(element);
    return (
      !described.has(element) &&
      element.attrs.role !== "tabpanel" &&
      (SHOP_PART.test(names) || (SLIDES.test(names) && element.prose < element.size * 0.4))
    );
  });
  measure(root);
}

const DETAILS = anyWord(`
  descriptions? desc overview features? highlights specs? specifications? attributes ingredients materials
  product-details`);
const DETAILS_HEADING =
  /^\s*(about( this)?( item| product)?|(product |key |tech(nical)? )?(description|details|overview|features|highlights|spec(ification)?s|information)|ingredients|materials?( (&|and) care)?)\W*$/i;

/** Up to this size, a product page has too little beside the product to be worth picking from. */
const SMALL_PAGE = 1500;
const MAX_PRICES = 4;

/** The name, price, description and specifications from a crowded page, if its markup identifies them. */
export function productParts(
  region: Element,
  headline: Element | undefined,
  description: string,
): Element[] | undefined {
  if (!headline || region.size < SMALL_PAGE) return undefined;
  const offer = offerOf(headline);
  // Many prices beside the headline are a list of products.
  if (offer && textOf(offer).split(PRICE).length > 30) return undefined;
  // The first price is often the former one, or a saving.
  const prices = offer
    ? findOutermost(offer, (element) => element.size < 40 && PRICE.test(textOf(element)))
    : [];
  const picked = new Set(offer && offer.size < 500 ? [offer] : [headline, ...prices.slice(0, MAX_PRICES)]);
  const aroundName = withAncestors([headline]);
  const start = description.slice(0, 40);
  let described = 0;
  walk(region, (element) => {
    if (aroundName.has(element)) return true;
    const title = element.size < 40 && !/^(a|li)$/.test(element.tag) && DETAILS_HEADING.test(textOf(element));
    const quotes =
      start.length === 40 && element.children.some((child) => !isElement(child) && child.includes(start));
    const isNamed = element.tag === "table" || DETAILS.test(`${namesOf(element)} ${element.attrs.itemprop}`);
    const part =
      title || quotes
        ? closest(element, (outer) => outer.size > element.size + 40 || aroundName.has(outer.parent ?? outer))
        : isNamed && element;
    if (!part) return true;
    picked.add(title && part.size < 40 ? (part.parent ?? part) : part);
    described += part.prose;
    return false;
  });
  if (described < 100) return undefined;
  const parts = picked.has(region) ? [region] : findOutermost(region, (element) => picked.has(element));
  return (aroundName.has(region) ? parts : [headline, ...parts]).map((part) => createElement("div", [part]));
}
