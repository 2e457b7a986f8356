/**
 * Build tools put calls to helpers of theirs into a function's source, and a page has none of them: `__name`
 * where function names are kept, and the other two for `??` and `?.` in the CommonJS build.
 */
const BUILD_HELPERS = `
const __name = (fn) => fn;
const _nullishCoalesce = (value, fallback) => value ?? fallback();
const _optionalChain = ([value, ...steps]) => {
  for (let owner; steps.length > 0; ) {
    const [kind, step] = steps.splice(0, 2);
    if (kind.startsWith("optional") && value == null) return undefined;
    const callee = value;
    [value, owner] = /access/i.test(kind) ? [step(value), value] : [step(callee.bind(owner))];
  }
  return value;
};`;

/** A self-contained function. One that is split over files lists the others, and gets them as a second argument. */
type InPage<A> = ((argument: A) => unknown) & { helpers?: Record<string, unknown> };

/** An expression that calls a self-contained function with a JSON argument, for a page to evaluate. */
export function callInPage<A>(run: InPage<A>, argument: A): string {
  const helpers = Object.entries(run.helpers ?? {}).map(([name, helper]) => `${name}: ${helper}`);
  const rest = run.helpers ? `, {${helpers.join(",")}}` : "";
  return `(() => {${BUILD_HELPERS}\nreturn (${run})(${JSON.stringify(argument)}${rest});})()`;
}
