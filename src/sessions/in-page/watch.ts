// Both functions run in the page, so they use nothing from outside their bodies.

/**
 * Repeats uncaught errors on the console, where they can be heard without the Runtime domain that bot checks
 * detect. It has to run among the page's own scripts, and leaves nothing there that they could find.
 */
export function reportErrors(): void {
  const report = console.error.bind(console);
  const describe = (thrown: unknown): string =>
    thrown instanceof Error && thrown.stack?.includes(thrown.message) ? thrown.stack : String(thrown);
  addEventListener("error", ({ error, message }) => report(error ? `Uncaught ${describe(error)}` : message));
  addEventListener("unhandledrejection", ({ reason }) => report(`Uncaught (in promise) ${describe(reason)}`));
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
