import { fail, pastLimit, reported, unsupported } from "../errors.ts";
import { TEMPLATE_LIMITS } from "../limits.ts";
import type { Body, Expression, Load, Node, Range, Statement, Target } from "./ast.ts";
import { parseExpression, parseFilter, parseOr, parseTuple } from "./expressions.ts";
import type { Token } from "./lexer.ts";
import { parseAssignableName, parseParameters, parseTarget } from "./targets.ts";
import { TokenStream } from "./token-stream.ts";
import { children } from "./walk.ts";

type Unplaced<Each> = Each extends Range ? Omit<Each, keyof Range> : never;

interface OpenBlock {
  readonly tag: Token;
  /** The tags that end its body. */
  readonly ends: readonly string[];
}

/** Parses source whose newlines are LF. A statement's range includes its delimiters. Throws a `TemplateError`. */
export function parse(source: string): Body {
  try {
    if (source.length > TEMPLATE_LIMITS.size) pastLimit("size");
    const body = parseStatements(new TokenStream(source));
    checkDepth(body, 0);
    return body;
  } catch (error) {
    throw reported(error, source);
  }
}

/** Chains such as `a + b + c` are parsed in a loop, but make a deep tree that everything else recurses into. */
function checkDepth(nodes: readonly Node[], depth: number): void {
  for (const node of nodes) {
    if (depth > TEMPLATE_LIMITS.chain) pastLimit("chain", node);
    checkDepth(children(node), depth + 1);
  }
}

/** Reads to the end of the template, or to just before the name of one of the tags that end the `open` block. */
function parseStatements(tokens: TokenStream, open?: OpenBlock): Statement[] {
  const body: Statement[] = [];
  for (let token = tokens.next(); token.type !== "end"; token = tokens.next()) {
    const { text, start, end } = token;
    if (token.type === "text") body.push({ type: "Text", text, start, end });
    else if (text === "{{") {
      const value = parseTuple(tokens);
      tokens.expect("}}");
      body.push({ type: "Output", value, ...tokens.since(start) });
    } else if (open?.ends.some((name) => tokens.at(name))) return body;
    else if (tokens.skip("print")) parsePrint(tokens, body);
    else {
      const tag = tokens.peek();
      tokens.name();
      const statement = parseTag(tokens, tag) ?? fail("syntax", strayTag(tokens, tag, open), tag);
      tokens.expect("%}");
      body.push({ ...statement, ...tokens.since(start) });
    }
  }
  return open ? fail("syntax", `${blockName(tokens, open)} is never closed: expected ${endsOf(open)}`, open.tag) : body;
}

const blockName = (tokens: TokenStream, { tag }: OpenBlock) =>
  `the "${tag.text}" block opened on line ${tokens.lineOf(tag)}`;
const endsOf = ({ ends }: OpenBlock) => ends.map((end) => `"${end}"`).join(" or ");

function strayTag(tokens: TokenStream, { text }: Token, open: OpenBlock | undefined): string {
  const problem = `${text.startsWith("end") || text === "else" || text === "elif" ? "unexpected" : "unknown"} tag "${text}"`;
  return open ? `${problem}; ${blockName(tokens, open)} is not closed yet, and expects ${endsOf(open)}` : problem;
}

/** Leaves the tag that ends the body to be read. */
function parseBodyUntil(tokens: TokenStream, tag: Token, ends: readonly string[]): Body {
  tokens.skip(":");
  tokens.expect("%}");
  return tokens.nested(() => parseStatements(tokens, { tag, ends }));
}

function parseBody(tokens: TokenStream, tag: Token): Body {
  const body = parseBodyUntil(tokens, tag, [`end${tag.text}`]);
  tokens.next();
  return body;
}

function parseElse(tokens: TokenStream, tag: Token): Body | undefined {
  return tokens.next().text === "else" ? parseBody(tokens, tag) : undefined;
}

function parseTag(tokens: TokenStream, tag: Token): Unplaced<Statement> | undefined {
  switch (tag.text) {
    case "if":
      return parseIf(tokens, tag);
    case "for":
      return parseFor(tokens, tag);
    case "set":
      return parseSet(tokens, tag);
    case "with":
      return parseWith(tokens, tag);
    case "filter": {
      const filter = parseMoreFilters(tokens, parseFilter(tokens, blockText(tag), tokens.peek().start));
      return { type: "FilterBlock", filter, body: parseBody(tokens, tag) };
    }
    case "macro": {
      const name = parseAssignableName(tokens);
      return { type: "Macro", name, parameters: parseParameters(tokens), body: parseBody(tokens, tag) };
    }
    case "call":
      return parseCallBlock(tokens, tag);
    case "generation":
      return { type: "Generation", body: parseBody(tokens, tag) };
    case "block":
      return parseBlock(tokens, tag);
    case "break":
      return { type: "Break" };
    case "continue":
      return { type: "Continue" };
    case "include":
    case "import":
    case "from":
    case "extends":
      return parseLoad(tokens, tag.text);
    case "autoescape":
      return unsupported('the "autoescape" tag', tag);
    default:
      return undefined;
  }
}

function parsePrint(tokens: TokenStream, body: Statement[]): void {
  for (let first = true; !tokens.skip("%}"); first = false) {
    if (!first) tokens.expect(",");
    const value = parseExpression(tokens);
    body.push({ type: "Output", value, start: value.start, end: value.end });
  }
}

function parseIf(tokens: TokenStream, tag: Token): Unplaced<Statement> {
  const arms: { test: Expression; body: Body }[] = [];
  do {
    arms.push({ test: parseTuple(tokens, parseOr), body: parseBodyUntil(tokens, tag, ["elif", "else", "endif"]) });
  } while (tokens.skip("elif"));
  return { type: "If", arms, otherwise: parseElse(tokens, tag) };
}

function parseFor(tokens: TokenStream, tag: Token): Unplaced<Statement> {
  const target = parseTarget(tokens);
  tokens.expect("in");
  return {
    type: "For",
    target,
    iterable: parseTuple(tokens, parseOr),
    filter: tokens.skip("if") ? parseExpression(tokens) : undefined,
    recursive: tokens.skip("recursive"),
    body: parseBodyUntil(tokens, tag, ["else", "endfor"]),
    otherwise: parseElse(tokens, tag),
  };
}

function parseSet(tokens: TokenStream, tag: Token): Unplaced<Statement> {
  const target = parseTarget(tokens, true);
  if (tokens.skip("=")) return { type: "Assign", target, value: parseTuple(tokens) };
  const filter = tokens.at("|") ? parseMoreFilters(tokens, blockText(tag)) : undefined;
  return { type: "AssignBlock", target, filter, body: parseBody(tokens, tag) };
}

function blockText({ start, end }: Range): Expression {
  return { type: "BlockText", start, end };
}

function parseMoreFilters(tokens: TokenStream, operand: Expression): Expression {
  let node = operand;
  while (tokens.skip("|")) node = parseFilter(tokens, node, operand.start);
  return node;
}

function parseWith(tokens: TokenStream, tag: Token): Unplaced<Statement> {
  const bindings: { target: Target; value: Expression }[] = [];
  while (!tokens.at("%}")) {
    if (bindings.length > 0) tokens.expect(",");
    const target = parseTarget(tokens);
    tokens.expect("=");
    bindings.push({ target, value: parseExpression(tokens) });
  }
  return { type: "With", bindings, body: parseBody(tokens, tag) };
}

function parseCallBlock(tokens: TokenStream, tag: Token): Unplaced<Statement> {
  const parameters = tokens.at("(") ? parseParameters(tokens) : [];
  const call = parseExpression(tokens);
  if (call.type !== "Call") return fail("syntax", 'the "call" tag needs a call', call);
  return { type: "CallBlock", call, parameters, body: parseBody(tokens, tag) };
}

function parseBlock(tokens: TokenStream, tag: Token): Unplaced<Statement> {
  const name = tokens.name();
  const scoped = tokens.skip("scoped");
  if (tokens.at("required")) unsupported("a required block", tokens.peek());
  const body = parseBody(tokens, tag);
  tokens.skip(name);
  return { type: "Block", name, scoped, body };
}

function parseLoad(tokens: TokenStream, tag: Load["tag"]): Unplaced<Statement> {
  const template = parseExpression(tokens);
  const atContext = () => (tokens.at("with") || tokens.at("without")) && tokens.at("context", 1);
  if (tag === "include" && tokens.skip("ignore")) tokens.expect("missing");
  if (tag === "import") {
    tokens.expect("as");
    parseAssignableName(tokens);
  }
  if (tag === "from") {
    tokens.expect("import");
    while (!atContext()) {
      parseAssignableName(tokens);
      if (tokens.skip("as")) parseAssignableName(tokens);
      if (!tokens.skip(",")) break;
    }
  }
  if (tag !== "extends" && atContext()) {
    tokens.next();
    tokens.next();
  }
  return { type: "Load", tag, template };
}
