import { fail, pastLimit } from "../errors.ts";
import { Float } from "../json.ts";
import { TEMPLATE_LIMITS } from "../limits.ts";
import type { Arguments, BinaryOperator, CompareOperator, Constant, Expression, Range } from "./ast.ts";
import type { Token } from "./lexer.ts";
import { decodeString } from "./string-literal.ts";
import type { TokenStream } from "./token-stream.ts";

type Parse = (tokens: TokenStream) => Expression;

export const KEYWORD_CONSTANTS: ReadonlyMap<string, boolean | null> = new Map([
  ["true", true],
  ["True", true],
  ["false", false],
  ["False", false],
  ["none", null],
  ["None", null],
]);

const COMPARISONS = ["==", "!=", "<", "<=", ">", ">=", "in"] as const;
const NO_ARGUMENTS: Arguments = { positional: [], keywords: [], spread: undefined, spreadKeywords: undefined };

/** One expression, or several with commas, which make a tuple. */
export function parseTuple(tokens: TokenStream, parseItem: Parse = parseExpression): Expression {
  const { start } = tokens.peek();
  const first = parseItem(tokens);
  if (!tokens.at(",")) return first;
  const items = [first];
  while (tokens.skip(",") && !atTupleEnd(tokens)) items.push(parseItem(tokens));
  return { type: "Tuple", items, ...tokens.since(start) };
}

export function atTupleEnd(tokens: TokenStream): boolean {
  return tokens.at(")") || tokens.peek().type === "delimiter";
}

export function parseExpression(tokens: TokenStream): Expression {
  return tokens.nested(() => {
    const { start } = tokens.peek();
    let node = parseOr(tokens);
    while (tokens.skip("if")) {
      const test = parseOr(tokens);
      const whenFalse = tokens.skip("else") ? parseExpression(tokens) : undefined;
      node = { type: "Conditional", test, whenTrue: node, whenFalse, ...tokens.since(start) };
    }
    return node;
  });
}

function logical(operator: "and" | "or", parseOperand: Parse): Parse {
  return (tokens) => {
    const { start } = tokens.peek();
    let left = parseOperand(tokens);
    while (tokens.skip(operator)) {
      left = { type: "Logical", operator, left, right: parseOperand(tokens), ...tokens.since(start) };
    }
    return left;
  };
}

function binary(operators: readonly BinaryOperator[], parseOperand: Parse): Parse {
  return (tokens) => {
    const { start } = tokens.peek();
    let left = parseOperand(tokens);
    for (let operator = tokens.skipAny(operators); operator; operator = tokens.skipAny(operators)) {
      left = { type: "Binary", operator, left, right: parseOperand(tokens), ...tokens.since(start) };
    }
    return left;
  };
}

/** An expression with no `if` of its own, as the `if` and `for` tags need. */
export const parseOr = logical("or", logical("and", parseNot));
const parseSum = binary(["+", "-"], parseConcat);
const parseProduct = binary(["*", "/", "//", "%"], binary(["**"], parseFiltered));

function parseNot(tokens: TokenStream): Expression {
  const { start } = tokens.peek();
  if (!tokens.skip("not")) return parseComparison(tokens);
  return { type: "Not", operand: tokens.nested(() => parseNot(tokens)), ...tokens.since(start) };
}

function parseComparison(tokens: TokenStream): Expression {
  const { start } = tokens.peek();
  const first = parseSum(tokens);
  const rest: { operator: CompareOperator; operand: Expression }[] = [];
  for (let operator = skipComparison(tokens); operator; operator = skipComparison(tokens)) {
    rest.push({ operator, operand: parseSum(tokens) });
  }
  return rest.length === 0 ? first : { type: "Compare", first, rest, ...tokens.since(start) };
}

function skipComparison(tokens: TokenStream): CompareOperator | undefined {
  return tokens.at("in", 1) && tokens.skip("not") && tokens.skip("in") ? "not in" : tokens.skipAny(COMPARISONS);
}

function parseConcat(tokens: TokenStream): Expression {
  const { start } = tokens.peek();
  const first = parseProduct(tokens);
  const parts = [first];
  while (tokens.skip("~")) parts.push(parseProduct(tokens));
  return parts.length === 1 ? first : { type: "Concat", parts, ...tokens.since(start) };
}

function parseFiltered(tokens: TokenStream): Expression {
  const { start } = tokens.peek();
  let node = parseUnary(tokens);
  for (;;) {
    if (tokens.skip("|")) node = parseFilter(tokens, node, start);
    else if (tokens.skip("is")) node = parseTest(tokens, node, start);
    else if (tokens.at("(")) node = parseCall(tokens, node, start);
    else return node;
  }
}

function parseUnary(tokens: TokenStream): Expression {
  const { start } = tokens.peek();
  const operator = tokens.skipAny(["-", "+"] as const);
  if (!operator) return parsePostfix(tokens);
  return { type: "Unary", operator, operand: tokens.nested(() => parseUnary(tokens)), ...tokens.since(start) };
}

function parsePostfix(tokens: TokenStream): Expression {
  const { start } = tokens.peek();
  let node = parsePrimary(tokens);
  for (;;) {
    if (tokens.skip(".")) node = parseDotted(tokens, node, start);
    else if (tokens.skip("[")) node = parseSubscript(tokens, node, start);
    else if (tokens.at("(")) node = parseCall(tokens, node, start);
    else return node;
  }
}

function parseDotted(tokens: TokenStream, object: Expression, start: number): Expression {
  if (tokens.peek().type === "integer") {
    return { type: "Item", object, key: parsePrimary(tokens), ...tokens.since(start) };
  }
  return { type: "Attribute", object, name: tokens.name(), ...tokens.since(start) };
}

function parseSubscript(tokens: TokenStream, object: Expression, start: number): Expression {
  const keyStart = tokens.peek().start;
  const bound = () => (tokens.at(":") || tokens.at("]") ? undefined : parseExpression(tokens));
  const from = bound();
  if (tokens.skip(":")) {
    const to = bound();
    const step = tokens.skip(":") ? bound() : undefined;
    tokens.expect("]");
    return { type: "Slice", object, from, to, step, ...tokens.since(start) };
  }
  const items = from ? [from] : [];
  while (tokens.skip(",")) items.push(parseExpression(tokens));
  const key: Expression = from && items.length === 1 ? from : { type: "Tuple", items, ...tokens.since(keyStart) };
  tokens.expect("]");
  return { type: "Item", object, key, ...tokens.since(start) };
}

function parseCall(tokens: TokenStream, callee: Expression, start: number): Expression {
  return { type: "Call", callee, args: parseArguments(tokens), ...tokens.since(start) };
}

function parseArguments(tokens: TokenStream): Arguments {
  if (!tokens.skip("(")) return NO_ARGUMENTS;
  const positional: Expression[] = [];
  const keywords = new Map<string, Expression>();
  let spread: Expression | undefined;
  let spreadKeywords: Expression | undefined;
  tokens.listUntil(")", () => {
    const token = tokens.peek();
    const misplaced = () => fail("syntax", "this argument is out of order or repeated", token);
    if (spreadKeywords) misplaced();
    if (tokens.skip("**")) spreadKeywords = parseExpression(tokens);
    else if (tokens.skip("*")) spread = spread ? misplaced() : parseExpression(tokens);
    else if (tokens.at("=", 1)) {
      if (keywords.has(tokens.name())) misplaced();
      tokens.expect("=");
      keywords.set(token.text, parseExpression(tokens));
    } else positional.push(spread || keywords.size > 0 ? misplaced() : parseExpression(tokens));
  });
  return { positional, keywords: Array.from(keywords, ([name, value]) => ({ name, value })), spread, spreadKeywords };
}

function parseDottedName(tokens: TokenStream): { name: string; nameRange: Range } {
  const { start } = tokens.peek();
  let name = tokens.name();
  while (tokens.skip(".")) name += `.${tokens.name()}`;
  return { name, nameRange: tokens.since(start) };
}

/** The filter after a `|`. */
export function parseFilter(tokens: TokenStream, operand: Expression, start: number): Expression {
  return { type: "Filter", operand, ...parseDottedName(tokens), args: parseArguments(tokens), ...tokens.since(start) };
}

function parseTest(tokens: TokenStream, operand: Expression, start: number): Expression {
  const negated = tokens.skip("not");
  const name = parseDottedName(tokens);
  if (tokens.at("is")) fail("syntax", 'tests cannot be chained with "is"', tokens.peek());
  const args = startsBareArgument(tokens.peek())
    ? { ...NO_ARGUMENTS, positional: [parsePostfix(tokens)] }
    : parseArguments(tokens);
  const test: Expression = { type: "Test", operand, ...name, args, ...tokens.since(start) };
  return negated ? { type: "Not", operand: test, ...tokens.since(start) } : test;
}

function startsBareArgument({ type, text }: Token): boolean {
  if (type === "name") return text !== "else" && text !== "or" && text !== "and";
  return type === "string" || type === "integer" || type === "float" || text === "[" || text === "{";
}

function parsePrimary(tokens: TokenStream): Expression {
  const { type, text, start } = tokens.peek();
  if (type === "name" && !KEYWORD_CONSTANTS.has(text)) {
    return { type: "Name", name: tokens.name(), ...tokens.since(start) };
  }
  if (tokens.skip("[")) {
    return { type: "List", items: tokens.listUntil("]", () => parseExpression(tokens)), ...tokens.since(start) };
  }
  if (tokens.skip("{")) {
    return { type: "Dict", entries: tokens.listUntil("}", () => parseEntry(tokens)), ...tokens.since(start) };
  }
  if (!tokens.skip("(")) return { type: "Constant", value: parseConstant(tokens), ...tokens.since(start) };
  if (tokens.skip(")")) return { type: "Tuple", items: [], ...tokens.since(start) };
  const inner = parseTuple(tokens);
  tokens.expect(")");
  return inner.type === "Tuple" ? { ...inner, ...tokens.since(start) } : inner;
}

function parseEntry(tokens: TokenStream): { key: Expression; value: Expression } {
  const key = parseExpression(tokens);
  tokens.expect(":");
  return { key, value: parseExpression(tokens) };
}

function parseConstant(tokens: TokenStream): Constant["value"] {
  switch (tokens.peek().type) {
    case "name":
      return KEYWORD_CONSTANTS.get(tokens.name()) ?? null;
    case "float":
      return new Float(Number(tokens.next().text.replaceAll("_", "")));
    case "integer":
      return integerValue(tokens.next());
    case "string": {
      let value = "";
      while (tokens.peek().type === "string") {
        const token = tokens.next();
        value += decodeString(token.text.slice(1, -1), token);
      }
      return value;
    }
    default:
      return tokens.unexpected("an expression");
  }
}

function integerValue(token: Token): number | bigint {
  const digits = token.text.replaceAll("_", "");
  if (digits.length > TEMPLATE_LIMITS.digits) pastLimit("digits", token);
  return Number.isSafeInteger(Number(digits)) ? Number(digits) : BigInt(digits);
}
