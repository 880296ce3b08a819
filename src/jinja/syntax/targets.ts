import { fail } from "../errors.ts";
import type { Parameter, Target } from "./ast.ts";
import { atTupleEnd, KEYWORD_CONSTANTS, parseExpression } from "./expressions.ts";
import type { TokenStream } from "./token-stream.ts";

export function parseAssignableName(tokens: TokenStream): string {
  const token = tokens.peek();
  if (KEYWORD_CONSTANTS.has(token.text)) fail("syntax", `cannot assign to ${token.text}`, token);
  return tokens.name();
}

/** What `set`, `for` and `with` assign to. Only `set` may name a namespace's attribute. */
export function parseTarget(tokens: TokenStream, allowsNamespace = false): Target {
  const { start } = tokens.peek();
  const first = parseSingleTarget(tokens, allowsNamespace);
  if (!tokens.at(",")) return first;
  const items = [first];
  while (tokens.skip(",") && !atTupleEnd(tokens)) items.push(parseSingleTarget(tokens, allowsNamespace));
  return { type: "TupleTarget", items, ...tokens.since(start) };
}

function parseSingleTarget(tokens: TokenStream, allowsNamespace: boolean): Target {
  const { start } = tokens.peek();
  if (tokens.skip("(")) {
    const inner = tokens.at(")") ? undefined : tokens.nested(() => parseTarget(tokens));
    tokens.expect(")");
    return inner ?? { type: "TupleTarget", items: [], ...tokens.since(start) };
  }
  const name = parseAssignableName(tokens);
  return allowsNamespace && tokens.skip(".")
    ? { type: "NamespaceTarget", name, attribute: tokens.name(), ...tokens.since(start) }
    : { type: "NameTarget", name, ...tokens.since(start) };
}

/** The bracketed parameters of a macro or a call block. */
export function parseParameters(tokens: TokenStream): Parameter[] {
  const parameters = new Map<string, Parameter>();
  let hasFallback = false;
  tokens.expect("(");
  while (!tokens.skip(")")) {
    if (parameters.size > 0) tokens.expect(",");
    const token = tokens.peek();
    const name = parseAssignableName(tokens);
    const fallback = tokens.skip("=") ? parseExpression(tokens) : undefined;
    if (parameters.has(name)) fail("syntax", `the parameter "${name}" is repeated`, token);
    if (hasFallback && !fallback) fail("syntax", "a parameter with no default follows one with a default", token);
    hasFallback = fallback !== undefined;
    parameters.set(name, { name, fallback });
  }
  return [...parameters.values()];
}
