// vLLM gives content as parts to a template in which it finds a loop over some content. It goes by spelling and knows
// nothing of scopes, so it misses some loops and takes others for one. test/servers/questions.js shows which.
import type { ChatTemplate } from "../../chat/chat-template.ts";
import type { Call, Expression, For, Macro, Node } from "../../jinja/syntax/ast.ts";
import { walk } from "../../jinja/syntax/walk.ts";
import type { ContentFormat } from "../openai.ts";
import { contentOwner, dottedName, unwrapped } from "../content-loops.ts";

interface Outline {
  readonly loops: { readonly loop: For; readonly macro: Macro | undefined }[];
  readonly calls: Call[];
  /** Each variable or namespace attribute, with the name that its value is taken from. */
  readonly copies: { readonly name: string; readonly from: string | undefined }[];
}

/** What vLLM detects where `--chat-template-content-format` is not given. */
export function contentFormat({ jinja }: ChatTemplate): ContentFormat {
  const { loops, calls, copies } = outlineOf(jinja.body);
  const lists = new Set<string | undefined>(["messages"]);
  for (const list of lists) for (const { name, from } of copies) if (from === list) lists.add(name);

  const messages = new Set<string | undefined>();
  for (const { loop } of loops.filter((each) => lists.has(dottedName(unwrapped(each.loop.iterable))))) {
    // vLLM gives up at a loop that unpacks its items.
    if (loop.target.type !== "NameTarget") return "string";
    messages.add(loop.target.name);
  }
  const isContent = (value: Expression | undefined): boolean => {
    const owner = value && contentOwner(value);
    return owner !== undefined && messages.has(owner);
  };
  const first = loops.find(({ loop: { iterable }, macro }) => {
    if (isContent(iterable)) return true;
    if (iterable.type !== "Name") return false;
    return macro ? valuesGiven(macro, iterable.name, calls).some(isContent) : iterable.name === "content";
  });
  return first?.loop.target.type === "NameTarget" ? "openai" : "string";
}

function outlineOf(body: readonly Node[]): Outline {
  const outline: Outline = { loops: [], calls: [], copies: [] };
  const copy = (name: string, value: Expression): unknown =>
    outline.copies.push({ name, from: dottedName(unwrapped(value)) });
  walk(body, (node, ancestors) => {
    if (node.type === "For")
      outline.loops.push({ loop: node, macro: ancestors.findLast((outer) => outer.type === "Macro") });
    if (node.type === "Call") outline.calls.push(node);
    if (node.type !== "Assign" || node.target.type === "TupleTarget") return;
    const { target, value } = node;
    copy(target.type === "NameTarget" ? target.name : `${target.name}.${target.attribute}`, value);
    if (value.type !== "Call" || dottedName(value.callee) !== "namespace") return;
    for (const keyword of value.args.keywords) copy(`${target.name}.${keyword.name}`, keyword.value);
  });
  return outline;
}

function valuesGiven(macro: Macro, parameter: string, calls: readonly Call[]): (Expression | undefined)[] {
  const position = macro.parameters.findIndex(({ name }) => name === parameter);
  if (position === -1) return [];
  return calls
    .filter(({ callee }) => dottedName(callee) === macro.name)
    .map(({ args }) => args.positional[position] ?? args.keywords.find(({ name }) => name === parameter)?.value);
}
