// Jinja decides what each name refers to before it runs anything, and so do we.
import { COST, spendTime } from "../budget.ts";
import type { Node, Target } from "../syntax/ast.ts";
import { children } from "../syntax/walk.ts";
import { compact } from "../text/compact.ts";
import type { Value } from "../values/value.ts";
import type { Evaluate, Frame } from "./frame.ts";

/** The slots of one kind of frame. */
class Layout {
  readonly depth: number;
  readonly #slots = new Map<string, number>();

  constructor(depth: number) {
    this.depth = depth;
  }

  get size(): number {
    return this.#slots.size;
  }

  /** As in Jinja, scopes that follow each other share the slot of a name. */
  slot(level: number, name: string): number {
    const key = `${level} ${name}`;
    const slot = this.#slots.get(key) ?? this.#slots.size;
    this.#slots.set(key, slot);
    return slot;
  }
}

export interface Variable {
  readonly depth: number;
  readonly slot: number;
  readonly isParameter: boolean;
}

type Read = Evaluate<Value | undefined>;
/** How a scope gets a name that no scope around it has. */
type Resolver = (name: string, scope: Scope) => Read;

/** Numbers the names of one program, so that a render can keep their values in a list. */
function fromRender(): Resolver {
  const numbers = new Map<string, number>();
  return (written) => {
    const name = compact(written);
    const number = numbers.get(name) ?? numbers.size;
    numbers.set(name, number);
    return (frame) => frame.render.resolve(name, number);
  };
}

const nothing: Read = () => undefined;

export class Scope {
  readonly layout: Layout;
  readonly #parent: Scope | undefined;
  readonly #level: number;
  readonly #resolver: Resolver;
  readonly #variables = new Map<string, Variable>();
  readonly #assigned = new Set<string>();
  readonly #slots: number[] = [];
  readonly #initial: { readonly slot: number; readonly read: Read }[] = [];

  constructor(layout = new Layout(0), parent?: Scope, resolver = fromRender()) {
    this.layout = layout;
    this.#parent = parent;
    this.#level = parent ? parent.#level + 1 : 0;
    this.#resolver = resolver;
  }

  inner(): Scope {
    return new Scope(this.layout, this, this.#resolver);
  }

  /** An inner scope that runs in a frame of its own. */
  callable(): Scope {
    return new Scope(new Layout(this.layout.depth + 1), this, this.#resolver);
  }

  /** A block sees the template's top-level variables, or with `scoped` all those around it. */
  block(scoped: boolean): Scope {
    const visible = scoped ? this : this.#outermost();
    return new Scope(new Layout(this.layout.depth + 1), undefined, (name, scope) => {
      const variable = scoped || visible.layout.depth === 0 ? visible.find(name) : undefined;
      const near = variable ? scope.reader(variable) : nothing;
      const far = this.#resolver(name, scope);
      return (frame) => {
        const value = near(frame);
        return value === undefined ? far(frame) : value;
      };
    });
  }

  find(name: string): Variable | undefined {
    return this.#variables.get(name) ?? this.#parent?.find(name);
  }

  /** The names that the template itself gives a value here, the innermost first. */
  assignedNames(): string[] {
    return [...this.#assigned, ...(this.#parent?.assignedNames() ?? [])];
  }

  /** For a name that `analyse` or `declare` has seen. */
  variable(name: string): Variable {
    return this.find(name) as Variable;
  }

  reader({ depth, slot }: Variable): Read {
    const hops = this.layout.depth - depth;
    if (hops === 0) return (frame) => frame.slots[slot];
    return (frame) => {
      let owner = frame;
      for (let hop = 0; hop < hops; hop++) owner = owner.parent as Frame;
      return owner.slots[slot];
    };
  }

  /** Adds a parameter, and gives its slot. */
  declare(name: string): number {
    this.#assigned.add(name);
    return this.#define(name, true);
  }

  declareTarget(target: Target): void {
    if (target.type === "TupleTarget") for (const item of target.items) this.declareTarget(item);
    else this.declare(target.name);
  }

  /** Finds the names that belong to this scope. The first mention of each decides its first value. */
  analyse(nodes: readonly Node[], conditional = false): this {
    for (const node of nodes) {
      if (node.type === "Name" || node.type === "NamespaceTarget") this.#load(node.name);
      else if (node.type === "NameTarget" || node.type === "Macro") this.#store(node.name, conditional);
      else this.analyse(partsInScope(node), conditional || node.type === "If");
    }
    return this;
  }

  enter(frame: Frame): void {
    const initial = this.#initial;
    if (initial.length === 0) return;
    spendTime(initial.length * COST.lookUp);
    for (const { slot, read } of initial) frame.slots[slot] = read === nothing ? undefined : read(frame);
  }

  leave(frame: Frame): void {
    spendTime(this.#slots.length);
    for (const slot of this.#slots) frame.slots[slot] = undefined;
  }

  #outermost(): Scope {
    return this.#parent ? this.#parent.#outermost() : this;
  }

  #define(name: string, isParameter: boolean): number {
    const slot = this.layout.slot(this.#level, name);
    this.#variables.set(name, { depth: this.layout.depth, slot, isParameter });
    this.#slots.push(slot);
    return slot;
  }

  #load(name: string): void {
    if (!this.find(name)) this.#initial.push({ slot: this.#define(name, false), read: this.#resolver(name, this) });
  }

  #store(name: string, conditional: boolean): void {
    this.#assigned.add(name);
    if (this.#variables.has(name)) return;
    const outer = this.find(name);
    const unset = conditional ? this.#resolver(name, this) : nothing;
    this.#initial.push({ slot: this.#define(name, false), read: outer ? this.reader(outer) : unset });
  }
}

/** The parts of a node that run in the scope it stands in, in the order that Jinja looks at them. */
export function partsInScope(node: Node): readonly Node[] {
  switch (node.type) {
    case "Assign":
      return [node.value, node.target];
    case "AssignBlock":
      return [node.target];
    case "For":
      return [node.iterable];
    case "With":
      return node.bindings.map(({ value }) => value);
    case "FilterBlock":
      return [node.filter];
    case "CallBlock":
      return [node.call];
    case "Macro":
    case "Generation":
    case "Block":
      return [];
    default:
      return children(node);
  }
}

/** Whether a name that Jinja provides on demand, such as `varargs`, is read before anything is assigned to it. */
export function asksFor(name: string, nodes: readonly Node[]): boolean {
  return firstMention(name, nodes) === "read";
}

function firstMention(name: string, nodes: readonly Node[]): "read" | "assigned" | undefined {
  for (const node of nodes) {
    if (node.type === "Block") continue;
    if (node.type === "Name" && node.name === name) return "read";
    if (node.type === "NameTarget" && node.name === name) return "assigned";
    if ("parameters" in node && node.parameters.some((parameter) => parameter.name === name)) return "assigned";
    const mention = firstMention(name, children(node));
    if (mention) return mention;
  }
  return undefined;
}
