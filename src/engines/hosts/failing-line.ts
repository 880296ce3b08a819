// @huggingface/jinja keeps no positions. To find the line of an error, the template is run again with a comment
// before each tag that holds the tag's offset.
import { Interpreter, parse, Template, tokenize } from "@huggingface/jinja";
import { messageOf } from "../../chat/errors.ts";
import { positionAt } from "../../jinja/position.ts";

const MARK = "offset ";

/** Of the package's declarations only `Template` resolves under Node's module rules, hence the casts here. */
interface Evaluator {
  readonly prototype: { evaluate: (this: unknown, node: unknown, environment: unknown) => unknown };
}

/** Undefined if the marked template does not fail with the same `message`. */
export function failingLine(source: string, variables: Record<string, unknown>, message: string): number | undefined {
  const marked = source.replaceAll(/\{#.*?(?:#\}|$)|\{[%{]/gs, (opener, offset: number) =>
    opener.startsWith("{#") ? opener : `{#${MARK}${offset}#}${opener}`,
  );
  const position: { offset?: number | undefined } = {};
  try {
    watchParser(marked, position);
    position.offset = undefined;
    watchInterpreter(new Template(marked), variables, position);
  } catch (error) {
    const { offset } = position;
    if (messageOf(error) === message && offset !== undefined) return positionAt(source, offset).line;
  }
  return undefined;
}

function markOf(item: unknown): number | undefined {
  const { type, value } = (item ?? {}) as { type?: unknown; value?: unknown };
  const isMark = type === "Comment" && typeof value === "string" && value.startsWith(MARK);
  return isMark ? Number(value.slice(MARK.length)) : undefined;
}

function watchParser(marked: string, position: { offset?: number | undefined }): void {
  const watched = new Proxy((tokenize as (source: string) => object[])(marked), {
    get(tokens, key): unknown {
      const token: unknown = Reflect.get(tokens, key);
      position.offset = markOf(token) ?? position.offset;
      return token;
    },
  });
  (parse as (tokens: object[]) => unknown)(watched);
}

function watchInterpreter(
  template: Template,
  variables: Record<string, unknown>,
  position: { offset?: number | undefined },
): void {
  const offsets = offsetsOfNodes(template.parsed as object);
  const { prototype } = Interpreter as Evaluator;
  const { evaluate } = prototype;
  prototype.evaluate = function (node, environment) {
    const outer = position.offset;
    position.offset = offsets.get(node) ?? outer;
    const value = evaluate.call(this, node, environment);
    // A loop does not pass through `evaluate`, so its own errors fall to the expression that it has just read.
    position.offset = outer ?? position.offset;
    return value;
  };
  try {
    template.render(variables);
  } finally {
    prototype.evaluate = evaluate;
  }
}

/** A node belongs to the last mark before it. */
function offsetsOfNodes(program: object): Map<unknown, number | undefined> {
  const offsets = new Map<unknown, number | undefined>();
  let offset: number | undefined;
  function visit(node: unknown): void {
    if (typeof node !== "object" || node === null) return;
    offset = markOf(node) ?? offset;
    offsets.set(node, offset);
    for (const child of Object.values(node)) visit(child);
  }
  visit(program);
  return offsets;
}
