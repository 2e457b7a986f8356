type BlockingRule = chrome.declarativeNetRequest.Rule;
type Condition = chrome.declarativeNetRequest.RuleCondition;

const FRAMES: Condition["resourceTypes"] = ["main_frame", "sub_frame"];
const REDIRECT = { header: "location" };
const HTML = { header: "content-type", values: ["text/html*", "application/xhtml+xml*"] };
const ATTACHMENT = { header: "content-disposition" };
const INLINE = { header: "content-disposition", values: ["inline*", "filename*", ""] };

/** Chrome would save these, or show them in a viewer that cannot be read. */
const FILES: Condition[] = [
  { resourceTypes: FRAMES, excludedResponseHeaders: [REDIRECT, HTML] },
  { resourceTypes: FRAMES, responseHeaders: [ATTACHMENT], excludedResponseHeaders: [REDIRECT, INLINE] },
];

const RULE_IDS = [1, 2, 3, 4];

/** Keeps files and the never-open sites out of these tabs, and leaves every other tab alone. */
export function applyRules(tabIds: number[], neverOpen: string[]): Promise<void> {
  // A rule covers every kind of request but the page itself, unless it names that.
  const sites: Condition[] = [
    { requestDomains: neverOpen },
    { requestDomains: neverOpen, resourceTypes: ["main_frame"] },
  ];
  const addRules = [...FILES, ...(neverOpen.length > 0 ? sites : [])].map(
    (condition, index): BlockingRule => ({
      id: index + 1,
      action: { type: "block" },
      condition: { ...condition, tabIds },
    }),
  );
  return chrome.declarativeNetRequest.updateSessionRules({
    removeRuleIds: RULE_IDS,
    addRules: tabIds.length > 0 ? addRules : [],
  });
}

/** The tabs of an earlier worker. Session rules last as long as tab ids do, so they serve as the record. */
export async function ruledTabs(): Promise<number[]> {
  const [rule] = await chrome.declarativeNetRequest.getSessionRules();
  return rule?.condition.tabIds ?? [];
}
