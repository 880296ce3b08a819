// Follows every statement, whether or not it can run, and every macro into each of its calls.
import { asksFor, Scope } from "../compile/scope.ts";
import { Draft, optionsOf } from "./draft.ts";
import { namesSetIn, Variables, type Names } from "./names.ts";
import { calls, LAZY, operandsOf, operationOf } from "./operation.ts";
import { conditionsIn, reachable, sourcesOf, type Evaluation, type Graph, type Merge, type Term } from "./terms.ts";
import type * as Ast from "../syntax/ast.ts";

/** A call that is being followed. One that recurs joins it. */
interface Call {
  readonly parameters: ReadonlyMap<string, Merge>;
  readonly output: Merge;
}

interface Macro {
  readonly node: Ast.Macro | Ast.CallBlock;
  readonly names: Names;
  isCalled?: boolean;
}

interface Arguments {
  readonly positional: readonly Term[];
  readonly keywords: ReadonlyMap<string, Term>;
  /** `*values` and `**values`, which may fill any parameter. */
  readonly spread: readonly Term[];
}

const NO_ARGUMENTS: Arguments = { positional: [], keywords: new Map(), spread: [] };
const DEEPEST_CALL = 24;
const CHANGING = new Set(["append", "extend", "insert", "update", "setdefault"]);

const graphs = new WeakMap<Ast.Body, Graph>();

export function graphOf(body: Ast.Body): Graph {
  const graph = graphs.get(body) ?? new Follower(body).graph();
  graphs.set(body, graph);
  return graph;
}

class Follower {
  readonly #draft = new Draft();
  readonly #template: Ast.Body;
  readonly #top: Names;
  readonly #macros = new Map<Term, Macro>();
  readonly #calls = new Map<Ast.Node | Term, Call>();
  readonly #jump = this.#draft.add({ kind: "jump", operands: [] });
  #variables = new Variables();
  /** Whether this turn of the loop has met a `break` or a `continue`. */
  #jumped: Term = this.#draft.nothing;
  #turns: Merge | undefined;
  #blockText: Term = this.#draft.nothing;
  /** A macro has been used as a value, so any call may be of it. */
  #macrosEscape = false;
  #isCutShort = false;

  constructor(template: Ast.Body) {
    this.#template = template;
    this.#top = { scope: new Scope().analyse(template), outer: undefined };
  }

  graph(): Graph {
    const draft = this.#draft;
    const printed = this.#body(this.#template, this.#top);
    for (const macro of this.#macros.values()) if (!macro.isCalled) draft.stray(this.#expand(macro, NO_ARGUMENTS));
    const output = draft.finish(printed);
    const { terms, inputs, evaluations, isFull } = draft;
    const complete = !isFull && !this.#isCutShort;
    return { terms, output, inputs: new Set(inputs.keys()), complete, termsOf: (node) => evaluations.get(node) ?? [] };
  }

  /** Gives what the statements print. What follows a possible jump depends on it. */
  #body(body: Ast.Body | undefined, names: Names): Term {
    const draft = this.#draft;
    const { conditions, nothing } = draft;
    const stretches: { printed: Term[]; jumped: Term }[] = [];
    let printed: Term[] = [];
    for (const statement of body ?? []) {
      this.#jumped = nothing;
      printed.push(this.#statement(statement, names));
      if (this.#jumped === nothing) continue;
      stretches.push({ printed, jumped: this.#jumped });
      printed = [];
      draft.conditions = { ...this.#goingOn(this.#jumped), outer: draft.conditions };
    }
    let output = draft.output(printed);
    this.#jumped = nothing;
    for (const { printed: before, jumped } of stretches.toReversed()) {
      const { test, holds } = this.#goingOn(jumped);
      draft.conditions = draft.conditions?.outer;
      const rest = holds ? draft.choice(test, output, nothing) : draft.choice(test, nothing, output);
      output = draft.output([...before, rest]);
      this.#jumped = this.#jumped === nothing ? jumped : draft.merge("any", jumped, this.#jumped);
    }
    draft.conditions = conditions;
    return output;
  }

  #goingOn(jumped: Term): { test: Term; holds: boolean } {
    const [yes, no] = jumped.operands;
    const isPlain = jumped.kind === "choice" && yes === this.#jump && no === this.#draft.nothing;
    return { test: isPlain ? jumped.test : jumped, holds: false };
  }

  #statement(node: Ast.Statement, names: Names): Term {
    const draft = this.#draft;
    const { scope } = names;
    switch (node.type) {
      case "Text":
        return draft.add({ kind: "text", node, conditions: draft.conditions, operands: [] });
      case "Output":
        return this.#expression(node.value, names);
      case "If":
        return this.#if(node, names);
      case "For":
        return this.#for(node, names);
      case "Assign":
        return this.#assign(node.target, this.#expression(node.value, names), names);
      case "AssignBlock":
        return this.#assign(node.target, this.#capture(node, names), names);
      case "FilterBlock":
        return this.#capture(node, names);
      case "With": {
        const inner = { scope: scope.inner(), outer: names };
        for (const { target } of node.bindings) inner.scope.declareTarget(target);
        inner.scope.analyse(node.body);
        for (const { target, value } of node.bindings)
          this.#assign(target, draft.merge("parameter", this.#expression(value, names)), inner);
        return this.#body(node.body, inner);
      }
      case "Macro":
        this.#variables.set(names, node.name, this.#macro(node, names));
        return draft.nothing;
      case "CallBlock":
        return this.#expression(node.call, names, this.#macro(node, names));
      case "Generation":
        return this.#body(node.body, { scope: scope.callable().analyse(node.body), outer: names });
      case "Block": {
        const outer = node.scoped ? names : this.#top;
        return this.#body(node.body, { scope: scope.block(node.scoped).analyse(node.body), outer });
      }
      case "Break":
      case "Continue":
        // A break also decides whether there are later turns.
        if (node.type === "Break")
          this.#turns?.operands.push(...conditionsIn(draft.conditions, Infinity).map(({ test }) => test));
        this.#jumped = this.#jump;
        return draft.nothing;
      case "Load":
        this.#expression(node.template, names);
        return draft.nothing;
    }
  }

  #if(node: Ast.If, names: Names): Term {
    const draft = this.#draft;
    const before = this.#variables;
    const run = (body: Ast.Body | undefined) => {
      const variables = (this.#variables = new Variables(before));
      const printed = this.#body(body, names);
      this.#variables = before;
      return { variables, printed, jumped: this.#jumped };
    };
    const { conditions: outermost } = draft;
    const arms = node.arms.map((arm) => {
      const { conditions } = draft;
      const test = this.#expression(arm.test, names);
      const way = draft.under(test, true, () => run(arm.body));
      draft.conditions = { test, holds: false, outer: conditions };
      return { test, conditions, way };
    });
    const otherwise = run(node.otherwise);
    draft.conditions = outermost;
    const chosen = (of: (way: typeof otherwise) => Term): Term =>
      arms.reduceRight((no, { test, way, conditions }) => draft.choice(test, of(way), no, conditions), of(otherwise));
    const set = new Map([...arms.map(({ way }) => way), otherwise].flatMap(({ variables }) => [...variables.own]));
    for (const [variable, { name, term }] of set) {
      // The variables of an inner scope matter only to a macro that was made there.
      const isOwn = variable === names.scope.find(name) && !draft.isFull;
      const unchanged = isOwn ? this.#read(name, names) : term;
      const value = isOwn ? chosen(({ variables }) => variables.own.get(variable)?.term ?? unchanged) : term;
      before.own.set(variable, { name, term: value });
    }
    this.#jumped = chosen(({ jumped }) => jumped);
    return chosen(({ printed }) => printed);
  }

  #for(node: Ast.For, names: Names): Term {
    const draft = this.#draft;
    const { nothing } = draft;
    const iterable = this.#expression(node.iterable, names);
    const recursion = node.recursive ? draft.merge("any", iterable) : undefined;
    const list = recursion ?? iterable;
    const item = draft.item(list);
    const turns = draft.merge("turns", list);
    const enter = (scope: Scope, nodes: readonly Ast.Node[]): Names => {
      scope.declareTarget(node.target);
      const inner = { scope: scope.analyse(nodes), outer: names, renewed: new Set(namesSetIn(nodes)) };
      this.#assign(node.target, item, inner);
      return inner;
    };
    const { filter } = node;
    const kept =
      filter && draft.under(turns, true, () => this.#expression(filter, enter(names.scope.callable(), [filter])));
    const loop = draft.add({ kind: "loop", operands: kept ? [list, kept] : [list] });
    const output = recursion && draft.merge("any");
    if (recursion && output) this.#calls.set(loop, { parameters: new Map([["", recursion]]), output });
    const turn = (): Term => {
      const scope = names.scope.inner();
      scope.declare("loop");
      const inner = enter(scope, node.body);
      this.#variables.set(inner, "loop", loop);
      return this.#body(node.body, inner);
    };
    const outer = this.#turns;
    this.#turns = turns;
    const printed = draft.under(turns, true, () =>
      kept ? draft.choice(kept, draft.under(kept, true, turn), nothing) : turn(),
    );
    this.#turns = outer;
    this.#calls.delete(loop);
    const parts = [draft.choice(turns, printed, nothing)];
    const { otherwise } = node;
    const completed = otherwise && draft.merge("turns", list, turns, kept ?? nothing, this.#jumped);
    this.#jumped = nothing;
    if (otherwise && completed) {
      const inner = { scope: names.scope.inner().analyse(otherwise), outer: names };
      const instead = draft.under(completed, false, () => this.#body(otherwise, inner));
      parts.push(draft.choice(completed, nothing, instead));
    }
    output?.operands.push(...parts);
    return output ?? draft.output(parts);
  }

  #capture(node: Ast.AssignBlock | Ast.FilterBlock, names: Names): Term {
    const inner = { scope: names.scope.inner().analyse(node.body), outer: names };
    this.#blockText = this.#draft.add({ kind: "output", operands: [this.#body(node.body, inner)] });
    return node.filter ? this.#expression(node.filter, inner) : this.#blockText;
  }

  #assign(target: Ast.Target, value: Term, names: Names): Term {
    const draft = this.#draft;
    if (target.type === "NameTarget") this.#variables.set(names, target.name, value);
    else if (target.type === "NamespaceTarget") draft.store(this.#read(target.name, names), target.attribute, value);
    else for (const [index, item] of target.items.entries()) this.#assign(item, draft.item(value, index), names);
    return draft.nothing;
  }

  #read(name: string, names: Names): Term {
    const { term = this.#draft.input(name), inherited } = this.#variables.read(names, name);
    return inherited ? this.#draft.merge("inherited", term) : term;
  }

  #consumed(value: Term): Term {
    const generators = optionsOf(value).filter(
      (each): each is Evaluation =>
        each.kind === "expression" && each.node.type === "Filter" && LAZY.has(each.node.name),
    );
    const draft = this.#draft;
    return generators.length === 0 ? value : draft.merge("any", value, ...generators.map((each) => draft.usedUp(each)));
  }

  #macro(node: Macro["node"], names: Names): Term {
    const term = this.#draft.add({ kind: "macro", operands: [] });
    this.#macros.set(term, { node, names });
    return term;
  }

  #expression(node: Ast.Expression, names: Names, caller?: Term): Term {
    const draft = this.#draft;
    const made = (operands: Term[], value?: Term, members?: Evaluation["members"]): Evaluation =>
      draft.add({ kind: "expression", node, operands, conditions: draft.conditions, value, members });
    const under = (test: Term, holds: boolean, part: Ast.Expression | undefined): Term =>
      part ? draft.under(test, holds, () => this.#expression(part, names)) : draft.nothing;
    if (node.type === "Name") return made([], this.#consumed(this.#read(node.name, names)));
    if (node.type === "BlockText") return made([], this.#blockText);
    if (node.type === "Conditional") {
      const test = this.#expression(node.test, names);
      const [yes, no] = [under(test, true, node.whenTrue), under(test, false, node.whenFalse)];
      return made([yes, test, no], draft.choice(test, yes, no));
    }
    if (node.type === "Logical") {
      const left = this.#expression(node.left, names);
      const right = under(left, node.operator === "and", node.right);
      const value = node.operator === "and" ? draft.choice(left, right, left) : draft.choice(left, left, right);
      return made([left, right], value);
    }
    const operands = operandsOf(node).map((operand) => this.#expression(operand, names));
    const [first = draft.nothing, ...others] = operands;
    this.#macrosEscape ||= (node.type === "Call" ? others : operands).some((each) => this.#isMacro(each));
    if (node.type === "Attribute") return made(operands, this.#member(first, node.name));
    if (node.type !== "Call") return made(operands);
    const given = argumentsOf(node, others, caller);
    if (calls(node, "namespace")) {
      const members = [...given.keywords].map(([name, value]) => [name, draft.merge("member", value)] as const);
      return made(operands, undefined, new Map(members));
    }
    // Each use of these changes what the next one gives.
    if (calls(node, "joiner") || calls(node, "cycler"))
      return made(operands, undefined, new Map([["", draft.merge("member", draft.merge("any", ...others))]]));
    return made(operands, this.#call(node, first, given));
  }

  #isMacro(term: Term): boolean {
    return term.kind === "expression" && term.value?.kind === "macro";
  }

  #member(object: Term, name: string): Term | undefined {
    const draft = this.#draft;
    const owners = draft.namespacesOf(object);
    const isSpelled = ({ node, operands }: Evaluation): boolean =>
      node.type === "Call" && calls(node, "namespace") && node.args.keywords.length === operands.length - 1;
    if (!owners?.every(isSpelled)) return undefined;
    const members = owners.map((owner) => draft.member(owner, name));
    // Which namespace it is may depend on something too.
    return members.length === 1 ? members[0] : undefined;
  }

  /** What the macros that it may be a call of print. */
  #call(node: Ast.Call, subject: Term, given: Arguments): Term | undefined {
    const draft = this.#draft;
    const method = operationOf(node)?.name;
    if (method && CHANGING.has(method)) for (const argument of given.positional) draft.stray(argument);
    if (draft.namespacesOf(subject)?.some(({ members }) => members?.has(""))) draft.store(subject, "", draft.nothing);
    const options = method ? [] : optionsOf(subject);
    const loop = options.map((option) => this.#calls.get(option)).find(Boolean);
    if (loop) return this.#join(loop, given);
    const [only, another] = options;
    const sure = only && !another && this.#macros.get(only);
    if (sure) return this.#expand(sure, given);
    const near = method && !this.#macrosEscape ? [] : [...reachable([subject], sourcesOf)];
    const printed = near.flatMap((term) => this.#macros.get(term) ?? []).map((macro) => this.#expand(macro, given));
    if (printed.length === 0) return undefined;
    const any = draft.merge("any", ...printed, subject, ...given.positional);
    return draft.choice(subject, any, draft.nothing);
  }

  #expand(macro: Macro, given: Arguments): Term {
    const draft = this.#draft;
    const { node } = macro;
    // A call block within another calls the same macro with a new `caller`, which is no recursion.
    const block = this.#macros.get(given.keywords.get("caller") ?? draft.nothing)?.node;
    const site = block?.type === "CallBlock" ? block.call : node;
    const running = this.#calls.get(site);
    if (running) return this.#join(running, given);
    macro.isCalled = true;
    this.#isCutShort ||= this.#calls.size > DEEPEST_CALL;
    if (this.#isCutShort || draft.isFull) return draft.nothing;
    const inner = { scope: macro.names.scope.callable(), outer: macro.names };
    const spelled = node.parameters.map(({ name }) => name);
    const all = [...new Set([...spelled, "caller", "varargs", "kwargs"])];
    const own = all.filter((name) => spelled.includes(name) || asksFor(name, node.body));
    for (const name of own) inner.scope.declare(name);
    inner.scope.analyse(node.parameters.flatMap(({ fallback }) => fallback ?? [])).analyse(node.body);
    const parameters = new Map<string, Merge>();
    for (const [index, name] of own.entries()) {
      const fallback = node.parameters[index]?.fallback;
      const usual = fallback ? this.#expression(fallback, inner) : draft.nothing;
      const isRest = !spelled.includes(name) && name !== "caller";
      const values = this.#valuesFor(name, index, isRest, given);
      const isSure = values.length > given.spread.length;
      const parameter = draft.merge(isRest ? "rest" : "parameter", ...values, ...(isSure ? [] : [usual]));
      parameters.set(name, parameter);
      this.#variables.set(inner, name, parameter);
    }
    const output = draft.merge("any");
    const [jumped, blockText] = [this.#jumped, this.#blockText];
    this.#calls.set(site, { parameters, output });
    output.operands.push(this.#body(node.body, inner));
    this.#calls.delete(site);
    [this.#jumped, this.#blockText] = [jumped, blockText];
    return output.operands[0] ?? output;
  }

  #valuesFor(name: string, index: number, isRest: boolean, { positional, keywords, spread }: Arguments): Term[] {
    if (isRest) return [...positional, ...keywords.values(), ...spread];
    const named = keywords.get(name) ?? positional[index];
    return [...(named ? [named] : []), ...spread.map((each) => this.#draft.item(each))];
  }

  #join({ parameters, output }: Call, given: Arguments): Term {
    for (const [index, [name, parameter]] of [...parameters].entries()) {
      const values = this.#valuesFor(name, index, parameter.role === "rest", given);
      parameter.operands.push(...(values.length > 0 ? values : [this.#draft.nothing]));
    }
    return output;
  }
}

function argumentsOf({ args }: Ast.Call, terms: readonly Term[], caller: Term | undefined): Arguments {
  const [positional, rest] = [terms.slice(0, args.positional.length), terms.slice(args.positional.length)];
  const keywords = new Map(args.keywords.map(({ name }, index) => [name, rest[index] as Term]));
  if (caller) keywords.set("caller", caller);
  return { positional, keywords, spread: rest.slice(args.keywords.length) };
}
