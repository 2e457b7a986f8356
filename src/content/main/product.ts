import { measure } from "../html/measure.js";
import { closest, type Element, find, findOutermost, namesOf, textOf, withAncestors } from "../html/tree.js";
import { anyWord, PRICE, pruneParts } from "./boilerplate.js";

const OPINIONS = anyWord("reviews? testimonials? questions qa yotpo bazaarvoice jdgm okendo trustpilot ugc");
const SHOP_PART = anyWord(
  "shipping delivery returns? financing size-(guide|chart) gallery thumbnails? wishlist",
);
const SLIDES = anyWord("carousel slider swiper");

/** From this size on, a page's reviews would bury the product itself. */
const MANY_OPINIONS = 1000;

export function isOpinions(element: Element): boolean {
  return element.size > MANY_OPINIONS && OPINIONS.test(namesOf(element));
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
    /add to (cart|bag|basket)|in den warenkorb|ajouter au panier/i.test(
      element.attrs.value ?? textOf(element),
    );
  const count = findOutermost(root, isBuyButton).length;
  const offer = count > 0 && count <= 3 ? offerOf(headline) : undefined;
  return offer !== undefined && find(offer.parent ?? offer, isBuyButton) !== undefined;
}

/** Removes other products, long runs of reviews and the shop's terms. */
export function trimProduct(root: Element, kept: Set<Element>, teasers: Set<Element>): void {
  const described = withAncestors(
    findOutermost(root, (element) => element.prose > 100 && /\bdescription\b/.test(namesOf(element))),
  );
  pruneParts(root, (element) => {
    if (kept.has(element)) return false;
    if (teasers.has(element) || isOpinions(element)) return true;
    const names = namesOf(element);
    return (
      !described.has(element) &&
      (SHOP_PART.test(names) || (SLIDES.test(names) && element.prose < element.size * 0.4))
    );
  });
  measure(root);
}
