import type { Body, Node, Range } from "../jinja/syntax/ast.ts";
import { walk } from "../jinja/syntax/walk.ts";

function wordOf(node: Node): string | undefined {
  if (node.type === "Constant") return typeof node.value === "string" ? node.value : undefined;
  return node.type === "Name" || node.type === "Attribute" ? node.name : undefined;
}

/** What the checks look up in a template's syntax tree. */
export class SourceIndex {
  readonly text: string;
  readonly nodes: Node[] = [];
  /** Where each variable, attribute and string first appears. */
  readonly mentions = new Map<string, Range>();
  readonly variables = new Set<string>();
  /** Text and string constants, in source order. */
  readonly #literals: Range[] = [];

  constructor({ source, body }: { readonly source: string; readonly body: Body }) {
    this.text = source;
    walk(body, (node) => {
      this.nodes.push(node);
      const word = wordOf(node);
      if (word !== undefined && !this.mentions.has(word)) this.mentions.set(word, node);
      if (node.type === "Name") this.variables.add(node.name);
      if (node.type === "Text" || (node.type === "Constant" && word !== undefined)) this.#literals.push(node);
    });
  }

  isLiteral({ start, end }: Range): boolean {
    return this.#literals.some((literal) => literal.start <= start && end <= literal.end);
  }

  /** Picking items out of it, or comparing with it, says more than a first mention, which often only tests for it. */
  #use(word: string): Range | undefined {
    if (!this.mentions.has(word)) return undefined;
    const is = (node: Node): boolean => wordOf(node.type === "Item" ? node.key : node) === word;
    const use = this.nodes.find((node) => {
      if (node.type === "Slice") return is(node.object);
      if (node.type === "Item")
        return node.key.type === "Constant" && typeof node.key.value === "number" && is(node.object);
      if (node.type === "Compare")
        return node.rest.some(
          ({ operator, operand }) => operator === "==" && operand.type === "Constant" && is(operand),
        );
      return node.type === "For" && is(node.iterable);
    });
    return use?.type === "For" ? use.iterable : (use ?? this.mentions.get(word));
  }

  /** The first of `words` that the template uses, or else its loop over the messages. */
  placeFor(...words: readonly string[]): Range {
    const mention = words.map((word) => this.#use(word)).find((range) => range !== undefined);
    if (mention) return mention;
    const loops = this.nodes.flatMap((node) => (node.type === "For" ? [node] : []));
    const overMessages = loops.filter(({ iterable }) =>
      this.text.slice(iterable.start, iterable.end).includes("messages"),
    );
    const longest = overMessages.toSorted((a, b) => b.end - b.start - (a.end - a.start))[0];
    return longest?.iterable ?? { start: 0, end: 0 };
  }
}
