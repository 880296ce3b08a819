import type { Expression, Node, Range } from "../../jinja/syntax/ast.ts";
import type { Token } from "../../jinja/syntax/lexer.ts";
import type { Kind } from "./kinds.ts";
import type { PortabilityTarget } from "./targets.ts";

export const HUGGINGFACE = "huggingface-jinja";
export const LLAMA = "llama.cpp";
export const MINIJINJA = "minijinja";
export const ALL = [HUGGINGFACE, LLAMA, MINIJINJA] as const;

export const OTHER_PROMPT = "A runtime with that engine fails on the template, or gives the model another prompt.";

/** Something that goes wrong on other engines. */
export interface Hazard {
  readonly targets: readonly PortabilityTarget[];
  /** Follows "on ENGINE, ". */
  readonly problem: string;
  readonly rewrite: string;
  /** It takes unusual data to go wrong, so it is a note. */
  readonly rare?: boolean;
  /** Where it is narrower than the node. */
  readonly at?: Range;
}

export interface Context {
  readonly source: string;
  /** Outermost first. */
  readonly ancestors: readonly Node[];
  readonly mustBe: (expression: Expression, kind: Kind) => boolean;
  /** Whether the expression is known to be one of these for some request. */
  readonly mayBe: (expression: Expression, ...kinds: Kind[]) => boolean;
  readonly areSame: (a: Expression, b: Expression) => boolean;
  readonly macros: ReadonlyMap<string, Extract<Node, { type: "Macro" }>>;
}

type Found = Hazard | false | undefined;

export interface PortabilitySearch {
  readonly inNode?: (node: Node, context: Context) => Found | readonly Found[];
  /** For spellings that leave no trace in the syntax tree. */
  readonly inToken?: (token: Token, context: { source: string; previous: Token | undefined }) => Found;
}

/** Names that engines lack, each with what to write instead. */
export type Lacking = readonly (readonly [names: string, targets: readonly PortabilityTarget[], rewrite: string])[];

export function lacking(table: Lacking, noun: string, name: string, at?: Range): Hazard | undefined {
  const [, targets, rewrite] = table.find(([names]) => names.split(" ").includes(name)) ?? [];
  return targets && rewrite
    ? { targets, problem: `the ${noun} "${name}" is missing`, rewrite, ...(at && { at }) }
    : undefined;
}

/** A field such as `content` is a string unless it is a list, and a template that treats it as one knows that. */
export function isText(expression: Expression, { mustBe }: Context): boolean {
  return mustBe(expression, "string") && !("object" in expression);
}

export function textOf(expression: Expression | undefined): string | undefined {
  return expression?.type === "Constant" && typeof expression.value === "string" ? expression.value : undefined;
}
