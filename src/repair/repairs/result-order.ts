import { MISORDERED } from "../../checks/contract/rules/result-mislabelled.ts";
import { areSwapped } from "../../conversation/results.ts";
import { SAMPLES } from "../../conversation/samples.ts";
import type { ChatRequest } from "../../chat/request.ts";
import { lostFields } from "../../probe/lost.ts";
import type { Draft } from "../draft.ts";
import { nested } from "../edits.ts";
import type { Step } from "../preamble.ts";
import type { Repair } from "../repair.ts";
import { SWAPPED } from "../samples.ts";
import type { Trial, TrialFault } from "../trial.ts";

export const resultOrder: Repair = {
  id: "result-order",
  purpose: "agent",
  summary: "Results that only their place tells apart are put in the order of their calls",
  rules: ["result-mislabelled"],
  takes: ({ key }) => key === MISORDERED,
  shownBy: swappedFor,
  propose: ({ draft, faults }) => inCallOrder(draft, faults),
};

/** The scan may object to a template that compares names. Then results that names told apart move too, with a warning. */
export const namedResultOrder: Repair = {
  ...resultOrder,
  mayChange: hasSwap,
};

function hasSwap(request: ChatRequest): boolean {
  return request.messages.some((_, index) => areSwapped(request, index, index + 1));
}

/** Most formats rely on the client's order, and `scan` passes them. Theirs changes only for a user's own conversation. */
function swappedFor({ original: { prober, subject } }: Trial): ChatRequest[] {
  const own = subject.cases.flatMap(({ kind, request }) => (kind === "user" && hasSwap(request) ? request : []));
  const { rendering } = prober.send(SAMPLES.parallelCalls);
  const tookSeveralCalls = rendering && lostFields(rendering).every(({ kind }) => kind !== "call");
  return tookSeveralCalls ? own : [...own, ...SWAPPED];
}

/** The drafts that sort results, if `faults` call for that. */
export function inCallOrder(draft: Draft, faults: readonly TrialFault[]): Draft[] {
  const isDue = faults.some(({ id }) => id === `result-mislabelled ${MISORDERED}`);
  return isDue && !draft.text.includes("for answer in following")
    ? [false, true].map((each) => draft.adding(sorting(each)))
    : [];
}

/**
 * Results are moved only if every message in their places answers one of the calls, so none is lost or doubled. A format
 * that `isNamed` tells functions apart, and its prompts stay as they are unless one is called twice.
 */
function sorting(isNamed: boolean): Step {
  return {
    stage: "order",
    comment: `Only its place tells which call${isNamed ? " of a function" : ""} a result answers, so results are put in the order of their calls.`,
    state: `calls=[], results=[]${isNamed ? ", repeats=false" : ""}`,
    lines({ state }) {
      const [calls, results, repeats] = [`${state}.calls`, `${state}.results`, `${state}.repeats`];
      const earlier = `${calls}[:loop.index0]`;
      const findRepeat = [
        `{%- for other in ${earlier} if other.function and asked.function and other.function.name == asked.function.name %}`,
        `    {%- set ${repeats} = true %}`,
        "{%- endfor %}",
      ];
      return [
        `{%- set ${calls} = (${calls} + m.tool_calls) if m.tool_calls else [] %}`,
        `{%- if ${calls} %}`,
        ...nested([
          `{%- set following = messages[loop.index:loop.index + (${calls} | length)] %}`,
          `{%- set ${results} = [] %}`,
          ...(isNamed ? [`{%- set ${repeats} = false %}`] : []),
          `{%- for asked in ${calls} %}`,
          ...nested([
            ...(isNamed ? findRepeat : []),
            `{%- set is_new = asked.id and asked.id not in (${earlier} | map(attribute='id') | list) %}`,
            "{%- for answer in following if is_new and answer.tool_call_id == asked.id %}",
            `    {%- set ${results} = ${results} + [answer] %}`,
            "{%- endfor %}",
          ]),
          "{%- endfor %}",
          `{%- set ${results} = ${results} if ${isNamed ? `${repeats} and ` : ""}${results} | length == following | length else [] %}`,
        ]),
        `{%- elif ${results} %}`,
        `    {%- set m = ${results}[0] %}`,
        `    {%- set ${results} = ${results}[1:] %}`,
        "{%- endif %}",
      ];
    },
  };
}
