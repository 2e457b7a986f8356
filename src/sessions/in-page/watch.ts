// Both functions run in the page, so they use nothing from outside their bodies.

/**
 * Repeats uncaught errors on the console, where they can be heard without the Runtime domain that bot checks
 * detect. It has to run among the page's own scripts, and adds no global there.
 */
export function reportErrors(): void {
  const report = console.error.bind(console);
  const describe = (thrown: unknown): string =>
    thrown instanceof Error && thrown.stack?.includes(thrown.message) ? thrown.stack : String(thrown);
  // A page could dispatch an event of its own to see whether anything reads its error.
  addEventListener("error", (event) => {
    if (event.isTrusted) report(event.error ? `Uncaught ${describe(event.error)}` : event.message);
  });
  addEventListener("unhandledrejection", (event) => {
    if (event.isTrusted) report(`Uncaught (in promise) ${describe(event.reason)}`);
  });
}

/** Keeps the tab from leaving for `blob:`, or for an address such as `mailto:` that would start another program. */
export function refuseOtherSchemes(): void {
  const { navigation } = globalThis as { navigation?: EventTarget };
  const allowed = top === self ? /^(https?|about|javascript):/ : /^(https?|about|javascript|blob|data):/;
  navigation?.addEventListener("navigate", (event) => {
    if (!allowed.test((event as Event & { destination: { url: string } }).destination.url))
      event.preventDefault();
  });
}
