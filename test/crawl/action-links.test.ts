import { expect, test } from "vitest";
import { actionRisk } from "../../src/client/crawl/action-links.js";

test.each([
  ["/article?id=7", "Eliminating duplicates", undefined],
  ["/docs/speed", "Eliminate blocking scripts", undefined],
  ["/voir?id_annonce=7", "Vélo de course", undefined],
  ["/article?id=7", "Elimina articolo", "certain"],
  ["/article?id=7", "Eliminar", "certain"],
  ["/post?id=7&_wpnonce=f00", "Approve", "likely"],
])("the risk of %s, labelled %s, is %s", (path, text, risk) => {
  expect(actionRisk(new URL(path, "https://site.example"), text, false)).toBe(risk);
});
