import { attempt } from "../../chat/attempt.ts";
import { StartFailure } from "../../servers/start-failure.ts";
import type { Context, Fault } from "./rule.ts";

/** Go's actions start with a dot, a dollar or a keyword that Jinja keeps for `{% %}`. */
const GO_ACTION = /\{\{-?\s*(?:\.[A-Z]|\$\w|(?:if|range|with)\s+[^{}]{0,80}[.$]\w|end\s*-?\}\})/;

/** Each copy that does not parse, with the parser's own message, or that the server does not start with. */
export function unparsed({
  prober: { renderer },
}: Context): (Fault & { readonly go: boolean; readonly parses: boolean })[] {
  const { templates } = renderer.model.files;
  const overridden = templates.some(({ role }) => role === "override");
  return templates.flatMap((copy) => {
    const result = attempt(() => renderer.model.compiled(copy));
    if ("value" in result || !("range" in result.refusal)) return [];
    const { message, range } = result.refusal;
    const parses = result.refusal instanceof StartFailure;
    const blocks = overridden ? copy.role === "override" : copy.role !== "shadowed";
    return [{ message, key: "", site: { copy, range }, blocks, parses, go: GO_ACTION.test(copy.text) }];
  });
}
