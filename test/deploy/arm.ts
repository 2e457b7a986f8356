/** A compiled Bicep file. */
export interface Template {
  parameters: Record<string, { type: string; defaultValue?: unknown }>;
  variables: Record<string, unknown>;
  resources: { type: string; properties?: unknown }[];
}

type Scope = Record<string, unknown>;
type Expression = (scope: Scope) => unknown;

/** What Azure knows only at run time. */
const RUN_TIME = { defaultDomain: "apps.test", loginServer: "registry.test" };

/** Works out the expressions in a part of a template, as Azure Resource Manager would. */
export function evaluate(
  part: unknown,
  template: Template,
  given: Record<string, { value: unknown }>,
): unknown {
  const again = (inner: unknown) => evaluate(inner, template, given);
  const functions: Record<string, (...args: never[]) => unknown> = {
    parameters: (name: string) => given[name]?.value ?? again(template.parameters[name]?.defaultValue),
    variables: (name: string) => again(template.variables[name]),
    concat: (...lists: unknown[][]) => lists.flat(),
    contains: (list: unknown[], item: unknown) => list.includes(item),
    createArray: (...items: unknown[]) => items,
    createObject: (...items: string[]) =>
      Object.fromEntries(items.flatMap((key, at) => (at % 2 ? [] : [[key, items[at + 1]]]))),
    empty: (text: string) => text.length === 0,
    equals: Object.is,
    filter: (list: unknown[], keep: (item: unknown) => boolean) => list.filter(keep),
    format: (text: string, ...values: string[]) => text.replace(/\{(\d+)\}/g, (_all, at) => values[at] ?? ""),
    if: (test: boolean, yes: unknown, no: unknown) => (test ? yes : no),
    not: (test: boolean) => !test,
    null: () => null,
    reference: () => RUN_TIME,
    replace: (text: string, from: string, to: string) => text.replaceAll(from, to),
    resourceGroup: () => ({ id: "group", location: "westeurope" }),
    resourceId: (...parts: string[]) => parts.join("/"),
    string: String,
    uniqueString: () => "unique",
  };

  function parse(tokens: string[]): Expression {
    const token = tokens.shift() ?? "";
    if (token.startsWith("'")) return () => token.slice(1, -1);
    if (/^\d/.test(token)) return () => Number(token);
    const args: Expression[] = [];
    while (tokens.shift() !== ")") if (tokens[0] !== ")") args.push(parse(tokens));
    const property = tokens[0]?.startsWith(".") ? tokens.shift()?.slice(1) : undefined;
    const call: Expression = (scope) => {
      const name = () => String(args[0]?.(scope));
      if (token === "lambda") return (item: unknown) => args[1]?.({ ...scope, [name()]: item });
      if (token === "lambdaVariables") return scope[name()];
      if (!functions[token]) throw new Error(`Teach test/deploy/arm.ts the function ${token}.`);
      return functions[token](...(args.map((arg) => arg(scope)) as never[]));
    };
    return property ? (scope) => (call(scope) as Scope)[property] : call;
  }

  if (typeof part === "string" && part.startsWith("["))
    return parse(part.match(/'[^']*'|\.?\w+|[(),]/g) ?? [])({});
  if (Array.isArray(part)) return part.map(again);
  if (typeof part !== "object" || !part) return part;
  return Object.fromEntries(Object.entries(part).map(([key, value]) => [key, again(value)]));
}
