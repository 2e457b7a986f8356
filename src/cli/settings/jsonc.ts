import { getNodeValue, type Node, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";
import { describeValue } from "../../core/util/describe-value.js";
import { usageError } from "../errors.js";

const BACKSLASH = "a backslash must be doubled, or in a path written as /";

const PROBLEMS: Record<string, string> = {
  InvalidSymbol: 'names and text need straight double quotes ("), and comments begin with //',
  InvalidNumberFormat: "this is not a number",
  PropertyNameExpected: "a name in double quotes should be here",
  ValueExpected: "a value should be here",
  ColonExpected: "a colon should be here",
  CommaExpected: "a comma is missing before this",
  CloseBraceExpected: "a } is missing",
  CloseBracketExpected: "a ] is missing",
  EndOfFileExpected: "the file should end here",
  UnexpectedEndOfComment: "the comment does not end",
  UnexpectedEndOfString: "the closing quote is missing",
  InvalidUnicode: BACKSLASH,
  InvalidEscapeCharacter: BACKSLASH,
};

/** JSON with comments and trailing commas. Errors give line and column. */
export function parseJsonc(source: string, file: string): unknown {
  // Text copied from a web page is often indented with no-break spaces.
  const text = source.replace(/"(?:\\.|[^"\\\n])*"|([\u00a0\u200b\u3000])/g, (all, space) =>
    space ? " " : all,
  );
  const fail = (offset: number, problem: string): never => {
    const lines = text.slice(0, offset).split("\n");
    throw usageError(`${file}, line ${lines.length}, column ${(lines.at(-1)?.length ?? 0) + 1}: ${problem}.`);
  };
  // The parser recurses at each opening bracket.
  if (text.split(/[[{]/).length > 1000) fail(0, "this is nested too deeply, or too long, for a config file");
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [first] = errors;
  if (first) fail(first.offset, PROBLEMS[printParseErrorCode(first.error)] ?? "this is not valid JSON");

  const inspect = (node: Node): void => {
    // "C:\temp\new" is valid JSON, but not for the path that was meant.
    if (node.type === "string" && /\p{Cc}/u.test(node.value))
      fail(node.offset, `this holds a control character; ${BACKSLASH}`);
    const names = new Set<string>();
    for (const child of node.children ?? []) {
      const name = child.type === "property" ? child.children?.[0]?.value : undefined;
      if (names.has(name)) fail(child.offset, `${describeValue(name)} is given twice`);
      if (name !== undefined) names.add(name);
      inspect(child);
    }
  };
  // A file that lost its content would otherwise drop its network rules unnoticed.
  if (!tree) throw usageError(`${file} is empty. For no settings, write {} in it.`);
  inspect(tree);
  return getNodeValue(tree);
}
