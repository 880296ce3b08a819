import type { Range } from "../jinja/syntax/ast.ts";
import { ChatTemplate } from "../chat/chat-template.ts";
import type { JsonObject } from "../jinja/json.ts";
import type { ChatRequest } from "../chat/request.ts";
import { Runner } from "./runner.ts";
import { reach, type Destination } from "./reach.ts";
import { contains } from "./decisions.ts";

/** In evaluated expressions. */
const BUDGET = 500_000;

/** For each of these `raise_exception` calls that it can, a request that ends there. */
export function requestsReaching(
  raises: readonly Range[],
  template: ChatTemplate,
  variables: JsonObject,
  starts: readonly ChatRequest[],
): ChatRequest[] {
  const runner = new Runner(template, variables, BUDGET);
  const destinations = raises.map((raise): Destination => {
    const statement = template.jinja.body.find((each) => contains(each, raise)) ?? raise;
    return {
      isRefusal: true,
      guards: () => [{ start: statement.start, end: raise.end }],
      isReachedBy: ({ result }) =>
        "refusal" in result && "range" in result.refusal && contains(raise, result.refusal.range),
    };
  });
  const found: ChatRequest[] = [];
  reach(
    runner,
    starts.map((request) => runner.run({ request })),
    destinations,
    ({ run }) => found.push(run.trial.request),
  );
  return found;
}
