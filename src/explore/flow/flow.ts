// Follows the request and the template's own constants through every statement, whether or not it can run.
import { evaluateConstant, textOf, type Value } from "../../jinja/inspect.ts";
import { append } from "../../jinja/multimap.ts";
import { calls, MEASURES, operandsOf, operationOf, SELECTIONS, type Operation } from "./operation.ts";
import { either, Scope, type Fact } from "./scope.ts";
import type * as Ast from "../../jinja/syntax/ast.ts";
import * as taints from "./taint.ts";

const { Taint } = taints;

export interface Flow {
  taintOf(node: Ast.Node): number;
  /** The value of an expression that needs nothing from the request. */
  constantOf(node: Ast.Node): Value | undefined;
  /** The same, where it is a string. */
  textOf(node: Ast.Node | undefined): string | undefined;
  /** Every value that it is known to take, as it may in the calls of a macro. */
  constantsOf(node: Ast.Node): readonly Value[];
  /** False if there was more to fold than the limit allows. */
  readonly complete: boolean;
  /** Names that the template reads before it sets them. */
  readonly inputs: ReadonlySet<string>;
}

const MOST_PASSES = 4;
const DEEPEST_CALL = 8;
const MOST_CONTEXTS_PER_MACRO = 12;
const MOST_FOLDS = 4000;
/** A fold that fails may have run to its own limit. */
const FAILED_FOLD = 10;
const CLEAN: Fact = { taint: Taint.none };
/** Stands for `**values` among a call's keywords. */
const SPREAD = "**";
const ELEMENT_FILTERS = new Set(["first", "last", "random", "min", "max"]);
const PRINTING = new Set([
  "string",
  "tojson",
  "pprint",
  "join",
  "format",
  "lower",
  "upper",
  "trim",
  "replace",
  "split",
]);

export function flowOf(body: Ast.Body): Flow {
  const walker = new Walker();
  // Only a namespace carries a value backwards, from one turn of a loop to the next.
  for (let pass = 0; pass < MOST_PASSES && walker.unsettled && walker.complete; pass++) walker.pass(body);
  return walker;
}

class Walker implements Flow {
  readonly inputs = new Set<string>();
  unsettled = true;
  readonly #taints = new Map<Ast.Node, number>();
  readonly #constants = new Map<Ast.Node, Value[]>();
  readonly #varying = new Set<Ast.Node>();
  readonly #members = new Map<string, number>();
  readonly #expansions = new Map<Ast.Node, Map<string, number>>();
  #top = new Scope();
  #uncalled = new Set<Ast.Macro>();
  #blockText = CLEAN;
  #depth = 0;
  #folds = 0;
  /** What the number of turns of the enclosing loops depends on. */
  #repeats: number = Taint.none;

  taintOf(node: Ast.Node): number {
    return this.#taints.get(node) ?? Taint.none;
  }

  constantOf(node: Ast.Node): Value | undefined {
    return this.#varying.has(node) ? undefined : this.constantsOf(node).at(-1);
  }

  textOf(node: Ast.Node | undefined): string | undefined {
    return node && textOf(this.constantOf(node) ?? null);
  }

  constantsOf(node: Ast.Node): readonly Value[] {
    return this.#constants.get(node) ?? [];
  }

  get complete(): boolean {
    return this.#folds <= MOST_FOLDS;
  }

  pass(body: Ast.Body): void {
    this.unsettled = false;
    this.#expansions.clear();
    this.#constants.clear();
    this.#folds = 0;
    this.#top = new Scope();
    this.#uncalled = new Set();
    this.#body(body, this.#top);
    for (const macro of this.#uncalled) this.#expand(macro, [], new Map(), this.#top);
  }

  /** Returns the taint of what the statements print. */
  #body(body: Ast.Body | undefined, scope: Scope): number {
    return (body ?? []).reduce((taint, statement) => taint | this.#statement(statement, scope), 0);
  }

  #statement(node: Ast.Statement, scope: Scope): number {
    switch (node.type) {
      case "Output":
        // What a macro makes of a schema is mostly the template's own text. A run still shows the labels in it.
        return taints.printedTaint(this.#expression(node.value, scope).taint) & ~Taint.label;
      case "If":
        return this.#if(node, scope);
      case "For":
        return this.#for(node, scope);
      case "Assign":
        this.#assign(node.target, this.#expression(node.value, scope), scope);
        return Taint.none;
      case "AssignBlock":
        this.#assign(node.target, this.#block(node, scope), scope);
        return Taint.none;
      case "FilterBlock":
        return this.#block(node, scope).taint;
      case "With": {
        const inner = new Scope(scope);
        for (const { target, value } of node.bindings) this.#assign(target, this.#expression(value, scope), inner);
        return this.#body(node.body, inner);
      }
      case "Macro":
        scope.set(node.name, { taint: Taint.none, macro: node });
        this.#uncalled.add(node);
        return Taint.none;
      case "CallBlock": {
        const inner = new Scope(scope);
        inner.set("caller", { taint: Taint.none, macro: node });
        const { taint } = this.#expression(node.call, inner);
        return taint | this.#expand(node, [], new Map(), scope);
      }
      case "Generation":
      case "Block":
        return this.#body(node.body, new Scope(scope));
      case "Load":
        this.#expression(node.template, scope);
        return Taint.none;
      default:
        return Taint.none;
    }
  }

  #if(node: Ast.If, scope: Scope): number {
    for (const { test } of node.arms) this.#expression(test, scope);
    const arms = [...node.arms.map(({ body }) => body), node.otherwise].map((body) => {
      const inner = new Scope(scope);
      return { inner, taint: this.#body(body, inner) };
    });
    scope.join(
      arms.map(({ inner }) => inner),
      (name) => ({ taint: taints.globalTaint(name) }),
    );
    return either(arms).taint;
  }

  #for(node: Ast.For, scope: Scope): number {
    const { taint } = this.#expression(node.iterable, scope);
    const overTurns = taint & (Taint.conversation | Taint.count);
    const inner = new Scope(scope);
    this.#assign(node.target, { taint: taints.elementTaint(taint) }, inner);
    if (node.filter) this.#expression(node.filter, inner);
    const overList = taint & (taints.LISTS | Taint.content | Taint.amount);
    inner.set("loop", { taint: (overTurns ? Taint.loop : Taint.none) | (overList ? Taint.listLoop : Taint.none) });
    const outer = this.#repeats;
    this.#repeats |= (overTurns ? Taint.count : Taint.none) | (taint & Taint.text ? Taint.measure : Taint.none);
    if (overList) this.#repeats |= Taint.amount;
    const printed = this.#body(node.body, inner);
    this.#repeats = outer;
    return printed | this.#body(node.otherwise, new Scope(scope));
  }

  #block({ body, filter }: Ast.AssignBlock | Ast.FilterBlock, scope: Scope): Fact {
    const taint = this.#body(body, new Scope(scope));
    const texts = body.flatMap((statement) => (statement.type === "Text" ? statement.text : []));
    this.#blockText = { taint, constant: texts.length === body.length ? texts.join("") : undefined };
    return filter ? this.#expression(filter, scope) : this.#blockText;
  }

  #assign(target: Ast.Target, fact: Fact, scope: Scope): void {
    if (target.type === "NameTarget") scope.set(target.name, fact);
    else if (target.type === "NamespaceTarget") this.#store(target.attribute, fact.taint);
    else
      for (const [index, item] of target.items.entries())
        this.#assign(item, { taint: taints.unpackedTaint(fact.taint, index) }, scope);
  }

  #store(name: string, taint: number): void {
    const before = this.#members.get(name) ?? Taint.none;
    this.#members.set(name, before | taint);
    this.unsettled ||= (before | taint) !== before;
  }

  #expand(macro: Ast.Macro | Ast.CallBlock, args: Fact[], keywords: Map<string, Fact>, site: Scope): number {
    if (macro.type === "Macro") this.#uncalled.delete(macro);
    const given = [...args, ...keywords.values()];
    const context = given.map(({ taint, constant = null }) => `${taint}:${textOf(constant)}`).join();
    const known = this.#expansions.get(macro) ?? new Map<string, number>();
    this.#expansions.set(macro, known);
    const guess = taints.printedTaint(either(given).taint);
    const exhausted = this.#depth > DEEPEST_CALL || known.size >= MOST_CONTEXTS_PER_MACRO;
    if (known.has(context) || exhausted) return known.get(context) ?? guess;
    known.set(context, guess);
    const scope = new Scope(site);
    for (const [index, { name, fallback }] of macro.parameters.entries()) {
      const usual = fallback ? this.#expression(fallback, scope) : CLEAN;
      scope.set(name, args[index] ?? keywords.get(name) ?? usual);
    }
    for (const name of ["varargs", "kwargs"]) scope.set(name, { taint: taints.listTaint(either(given).taint) });
    const spread = keywords.get(SPREAD)?.taint ?? Taint.none;
    if (spread & taints.NAMED) scope.set("kwargs", { taint: spread | taints.listTaint(either(given).taint) });
    this.#depth++;
    const taint = this.#body(macro.body, scope);
    this.#depth--;
    known.set(context, taint);
    return taint;
  }

  #expression(node: Ast.Expression, scope: Scope): Fact {
    const fact = this.#fact(node, scope);
    this.#taints.set(node, this.taintOf(node) | fact.taint);
    if (fact.constant === undefined) this.#varying.add(node);
    else append(this.#constants, node, fact.constant);
    return fact;
  }

  #fact(node: Ast.Expression, scope: Scope): Fact {
    if (node.type === "BlockText") return this.#blockText;
    if (node.type === "Name") {
      const fact = scope.get(node.name);
      if (!fact) this.inputs.add(node.name);
      return fact ?? { taint: taints.globalTaint(node.name) };
    }
    if (node.type === "Constant") return { taint: Taint.none, constant: node.value };
    const operands = operandsOf(node);
    const facts = operands.map((operand) => this.#expression(operand, scope));
    return { taint: this.#taint(node, facts, scope), constant: this.#fold(node, operands, facts) };
  }

  #fold(node: Ast.Expression, operands: Ast.Expression[], facts: Fact[]): Value | undefined {
    if (facts.some(({ constant }) => constant === undefined)) return undefined;
    if (this.#folds++ > MOST_FOLDS) return undefined;
    const variables = new Map<string, Value>();
    const gather = (operand: Ast.Expression): void => {
      const constant = this.constantsOf(operand).at(-1);
      if (operand.type === "Name" && constant !== undefined) variables.set(operand.name, constant);
      else operandsOf(operand).forEach(gather);
    };
    operands.forEach(gather);
    const constant = evaluateConstant(node, variables);
    if (constant === undefined && operands.length > 0) this.#folds += FAILED_FOLD;
    return constant;
  }

  #taint(node: Ast.Expression, facts: Fact[], scope: Scope): number {
    const [first = CLEAN, second = CLEAN, third = CLEAN] = facts;
    const all = either(facts).taint;
    switch (node.type) {
      case "Attribute":
        return this.#field(first.taint, node.name);
      case "Item":
        return this.#item(first, second);
      case "Slice":
        return first.taint;
      case "List":
      case "Tuple":
        return taints.listTaint(all);
      case "Dict":
        for (const { key, value } of node.entries) this.#store(this.textOf(key) ?? "", this.taintOf(value));
        return Taint.record | taints.keyedTaint(node.entries.reduce((keys, { key }) => keys | this.taintOf(key), 0));
      case "Concat":
        return taints.printedTaint(all);
      case "Conditional":
        return first.taint | third.taint;
      case "Compare":
      case "Test":
      case "Not":
        return Taint.none;
      case "Binary":
        return all | (node.operator === "+" && this.#isTally(node) ? this.#repeats : Taint.none);
      case "Call":
      case "Filter": {
        const operation = operationOf(node);
        if (operation) return this.#operation(operation, facts);
        return node.type === "Call" ? this.#call(node, facts, scope) : all;
      }
      default:
        return all;
    }
  }

  /** Such as `ns.turns + 1`, which counts the turns of the loops around it. */
  #isTally({ left, right }: Ast.Binary): boolean {
    const isMember = (node: Ast.Expression): boolean =>
      (node.type === "Attribute" || node.type === "Item") && (this.taintOf(node.object) & Taint.record) !== 0;
    const isStep = (node: Ast.Expression): boolean => typeof this.constantOf(node) === "number";
    return (isMember(left) && isStep(right)) || (isMember(right) && isStep(left));
  }

  #field(object: number, path: string): number {
    return path.split(".").reduce((taint, name) => {
      const member = taint & Taint.record ? (this.#members.get(name) ?? Taint.none) : Taint.none;
      return taints.fieldTaint(taint, name) | member;
    }, object);
  }

  #item(object: Fact, key: Fact): number {
    const name = textOf(key.constant ?? null);
    return name === undefined ? taints.elementTaint(object.taint) : this.#field(object.taint, name);
  }

  #operation({ name }: Operation, [subject = CLEAN, ...args]: Fact[]): number {
    const [first = CLEAN, ...others] = args;
    if (MEASURES.has(name)) return taints.measuredTaint(subject.taint);
    if (ELEMENT_FILTERS.has(name)) return taints.elementTaint(subject.taint);
    if (SELECTIONS.has(name)) return subject.taint;
    if (name === "fromkeys") return Taint.record | taints.keyedTaint(first.taint);
    if (name === "get" || name === "attr") return this.#item(subject, first) | either(others).taint;
    if (name === "groupby")
      return subject.taint | taints.listTaint(this.#item({ taint: taints.elementTaint(subject.taint) }, first));
    if (name === "map" || name === "join") {
      const element = taints.elementTaint(subject.taint);
      const fields = args.reduce(
        (taint, { constant = null }) => taint | this.#field(element, textOf(constant) ?? ""),
        0,
      );
      if (fields & taints.WORDING || name === "map") return taints.listTaint(fields | (element & taints.STEERING));
    }
    const all = either([subject, ...args]).taint;
    return PRINTING.has(name) ? taints.printedTaint(all) : all;
  }

  #call(node: Ast.Call, [callee = CLEAN, ...given]: Fact[], scope: Scope): number {
    const { positional, keywords, spreadKeywords } = node.args;
    const args = given.slice(0, positional.length);
    const named = new Map(keywords.map(({ name }, index) => [name, given[positional.length + index] ?? CLEAN]));
    const spread = spreadKeywords ? (given.at(-1) ?? CLEAN) : CLEAN;
    if (spreadKeywords) named.set(SPREAD, spread);
    if (callee.macro) return this.#expand(callee.macro, args, named, scope);
    if (!calls(node, "namespace") && !calls(node, "dict"))
      return (callee.taint & taints.STEERING) | either(given).taint;
    for (const [name, { taint }] of named) this.#store(name, taint);
    // In a list of pairs, any text may be a key.
    const keys = either(args).taint & (Taint.text | Taint.toolName | Taint.label | Taint.id);
    return Taint.record | either([...args, spread]).taint | taints.keyedTaint(keys);
  }
}
