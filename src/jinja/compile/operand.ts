// Most expressions are a constant, a variable, or members of one. As data, they are read without calling a closure.
import { Loop } from "../runtime/loop.ts";
import { getAttribute, getItem, isPlainKey, missingKey } from "../runtime/lookup.ts";
import type { Attribute, Expression, Item } from "../syntax/ast.ts";
import { compact } from "../text/compact.ts";
import { Dict } from "../values/dict.ts";
import { Namespace } from "../values/namespace.ts";
import { isList, type Value } from "../values/value.ts";
import type { Evaluate, Frame } from "./frame.ts";

export type Compile = (node: Expression) => Operand;

const NO_SLOT = -1;
const NO_MEMBERS: readonly Member[] = [];

/** `.name`, `["name"]` or `[0]`. */
export class Member {
  readonly node: Attribute | Item;
  readonly key: string | number;
  /** The key, if nothing but an item or an attribute of that very name can answer to it. */
  readonly name: string | undefined;
  /** What a dict without the key gives. */
  readonly absent: Value;

  constructor(node: Attribute | Item, key: string | number) {
    this.node = node;
    this.key = key;
    this.name = typeof key === "string" && isPlainKey(key) ? compact(key) : undefined;
    this.absent = missingKey(key);
  }
}

export class Operand {
  readonly slot: number;
  /** A constant, or what an empty slot gives. */
  readonly value: Value;
  readonly evaluate: Evaluate | undefined;
  /** Looked up in turn. */
  readonly members: readonly Member[];

  private constructor(slot: number, value: Value, evaluate?: Evaluate, members: readonly Member[] = NO_MEMBERS) {
    this.slot = slot;
    this.value = value;
    this.evaluate = evaluate;
    this.members = members;
  }

  static constant(value: Value): Operand {
    return new Operand(NO_SLOT, value);
  }

  static variable(slot: number, missing: Value): Operand {
    return new Operand(slot, missing);
  }

  static computed(evaluate: Evaluate): Operand {
    return new Operand(NO_SLOT, null, evaluate);
  }

  get isConstant(): boolean {
    return this.slot === NO_SLOT && !this.evaluate && this.members.length === 0;
  }

  with(member: Member): Operand {
    return new Operand(this.slot, this.value, this.evaluate, [...this.members, member]);
  }

  toClosure(): Evaluate {
    return this.evaluate && this.members.length === 0 ? this.evaluate : (frame) => this.read(frame);
  }

  read(frame: Frame): Value {
    const { slot, evaluate, members } = this;
    let value = slot >= 0 ? frame.slots[slot] : evaluate?.(frame);
    if (value === undefined) value = this.value;
    for (let index = 0; index < members.length; index++) value = memberOf(value, members[index] as Member, frame);
    return value;
  }
}

export function memberOf(owner: Value, member: Member, frame: Frame): Value {
  if (member.name === undefined || !(owner instanceof Dict)) return otherMemberOf(owner, member, frame);
  const found = owner.getByName(member.name);
  return found === undefined ? member.absent : found;
}

function otherMemberOf(owner: Value, { node, key, name }: Member, frame: Frame): Value {
  frame.render.at = node;
  let found: Value | undefined;
  if (typeof key === "number") found = isList(owner) ? owner.at(key) : undefined;
  else if (name !== undefined && owner instanceof Loop) found = owner.attribute(name);
  else if (name !== undefined && owner instanceof Namespace) found = owner.attributes.getByName(name);
  if (found !== undefined) return found;
  return node.type === "Attribute" ? getAttribute(owner, node.name) : getItem(owner, key);
}
