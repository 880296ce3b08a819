import type { Float } from "../json.ts";

/** UTF-16 offsets into `Template.source`, whose newlines are LF. `end` is exclusive. */
export interface Range {
  readonly start: number;
  readonly end: number;
}

type Shape<Type extends string, Fields = unknown> = Range & { readonly type: Type } & Readonly<Fields>;

export interface Arguments {
  readonly positional: readonly Expression[];
  readonly keywords: readonly { readonly name: string; readonly value: Expression }[];
  /** `*values` */
  readonly spread: Expression | undefined;
  /** `**values` */
  readonly spreadKeywords: Expression | undefined;
}

export type BinaryOperator = "+" | "-" | "*" | "/" | "//" | "%" | "**";
export type CompareOperator = "==" | "!=" | "<" | "<=" | ">" | ">=" | "in" | "not in";

/** A `number` is an int; every float literal is a `Float`. */
export type Constant = Shape<"Constant", { value: null | boolean | number | bigint | Float | string }>;
export type Name = Shape<"Name", { name: string }>;
export type List = Shape<"List", { items: readonly Expression[] }>;
export type Tuple = Shape<"Tuple", { items: readonly Expression[] }>;
export type Dict = Shape<"Dict", { entries: readonly { key: Expression; value: Expression }[] }>;
export type Attribute = Shape<"Attribute", { object: Expression; name: string }>;
export type Item = Shape<"Item", { object: Expression; key: Expression }>;
export type Slice = Shape<
  "Slice",
  { object: Expression; from: Expression | undefined; to: Expression | undefined; step: Expression | undefined }
>;
export type Call = Shape<"Call", { callee: Expression; args: Arguments }>;
export type Filter = Shape<"Filter", { operand: Expression; name: string; nameRange: Range; args: Arguments }>;
/** `is not` is a `Not` around the test. */
export type Test = Shape<"Test", { operand: Expression; name: string; nameRange: Range; args: Arguments }>;
/** The rendered body of a filter or set block, as the innermost operand of its filters. */
export type BlockText = Shape<"BlockText">;
export type Unary = Shape<"Unary", { operator: "-" | "+"; operand: Expression }>;
export type Not = Shape<"Not", { operand: Expression }>;
export type Binary = Shape<"Binary", { operator: BinaryOperator; left: Expression; right: Expression }>;
export type Logical = Shape<"Logical", { operator: "and" | "or"; left: Expression; right: Expression }>;
/** `a ~ b ~ c` */
export type Concat = Shape<"Concat", { parts: readonly Expression[] }>;
export type Compare = Shape<
  "Compare",
  { first: Expression; rest: readonly { operator: CompareOperator; operand: Expression }[] }
>;
export type Conditional = Shape<
  "Conditional",
  { test: Expression; whenTrue: Expression; whenFalse: Expression | undefined }
>;

export type Expression =
  | Constant
  | Name
  | List
  | Tuple
  | Dict
  | Attribute
  | Item
  | Slice
  | Call
  | Filter
  | Test
  | BlockText
  | Unary
  | Not
  | Binary
  | Logical
  | Concat
  | Compare
  | Conditional;

export type NameTarget = Shape<"NameTarget", { name: string }>;
export type TupleTarget = Shape<"TupleTarget", { items: readonly Target[] }>;
export type NamespaceTarget = Shape<"NamespaceTarget", { name: string; attribute: string }>;
export type Target = NameTarget | TupleTarget | NamespaceTarget;

export interface Parameter {
  readonly name: string;
  readonly fallback: Expression | undefined;
}

export type Body = readonly Statement[];

/** Text outside tags, after whitespace control; the range covers exactly what is kept. */
export type Text = Shape<"Text", { text: string }>;
export type Output = Shape<"Output", { value: Expression }>;
/** One arm for the `if` and one for each `elif`. */
export type If = Shape<"If", { arms: readonly { test: Expression; body: Body }[]; otherwise: Body | undefined }>;
export type For = Shape<
  "For",
  {
    target: Target;
    iterable: Expression;
    filter: Expression | undefined;
    recursive: boolean;
    body: Body;
    otherwise: Body | undefined;
  }
>;
export type Assign = Shape<"Assign", { target: Target; value: Expression }>;
export type AssignBlock = Shape<"AssignBlock", { target: Target; filter: Expression | undefined; body: Body }>;
export type With = Shape<"With", { bindings: readonly { target: Target; value: Expression }[]; body: Body }>;
export type FilterBlock = Shape<"FilterBlock", { filter: Expression; body: Body }>;
export type Macro = Shape<"Macro", { name: string; parameters: readonly Parameter[]; body: Body }>;
export type CallBlock = Shape<"CallBlock", { call: Call; parameters: readonly Parameter[]; body: Body }>;
export type Generation = Shape<"Generation", { body: Body }>;
export type Block = Shape<"Block", { name: string; scoped: boolean; body: Body }>;
export type Break = Shape<"Break">;
export type Continue = Shape<"Continue">;
/** A tag that needs a loader. It parses, so that it can be reported, and fails when it runs. */
export type Load = Shape<"Load", { tag: "include" | "import" | "from" | "extends"; template: Expression }>;

export type Statement =
  | Text
  | Output
  | If
  | For
  | Assign
  | AssignBlock
  | With
  | FilterBlock
  | Macro
  | CallBlock
  | Generation
  | Block
  | Break
  | Continue
  | Load;

export type Node = Expression | Statement | Target;
