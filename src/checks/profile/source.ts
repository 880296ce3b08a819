import type { Body, Node, Range } from "../../jinja/syntax/ast.ts";
import { walk } from "../../jinja/syntax/walk.ts";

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
      const string = node.type === "Constant" && typeof node.value === "string" ? node.value : undefined;
      const word = node.type === "Name" || node.type === "Attribute" ? node.name : string;
      if (word !== undefined && !this.mentions.has(word)) this.mentions.set(word, node);
      if (node.type === "Name") this.variables.add(node.name);
      if (node.type === "Text" || string !== undefined) this.#literals.push(node);
    });
  }

  isLiteral({ start, end }: Range): boolean {
    return this.#literals.some((literal) => literal.start <= start && end <= literal.end);
  }

  /** The first of `words` that the template uses, or else its loop over the messages. */
  placeFor(...words: readonly string[]): Range {
    const mention = words.map((word) => this.mentions.get(word)).find((range) => range !== undefined);
    if (mention) return mention;
    const loops = this.nodes.flatMap((node) => (node.type === "For" ? [node] : []));
    const overMessages = loops.filter(({ iterable }) =>
      this.text.slice(iterable.start, iterable.end).includes("messages"),
    );
    const longest = overMessages.toSorted((a, b) => b.end - b.start - (a.end - a.start))[0];
    return longest?.iterable ?? { start: 0, end: 0 };
  }
}
