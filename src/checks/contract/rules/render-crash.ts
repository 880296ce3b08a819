import type { ChatRequest } from "../../../chat/request.ts";
import { SAMPLES, SCHEMA_SAMPLES } from "../../../conversation/samples.ts";
import { failureOf } from "../../../probe/blame.ts";
import type { Context, ContractSearch, Fault } from "../rule.ts";
import { defineRule } from "../../rule.ts";
import { chatml } from "../../example.ts";

interface Form {
  readonly name: string;
  readonly samples: readonly ChatRequest[];
  /** Continues "On line N,". */
  readonly repair: string;
}

/** Forms of input that fail in several places of a template for one reason. */
const FORMS: readonly Form[] = [
  {
    name: "content given as text parts",
    samples: [
      SAMPLES.onePart,
      SAMPLES.twoParts,
      SAMPLES.allParts,
      SAMPLES.systemParts,
      SAMPLES.replyParts,
      SAMPLES.resultParts,
    ],
    repair: "make the content text: `content if content is string else content | map(attribute='text') | join('\\n')`",
  },
  {
    name: "a call with null or absent content",
    samples: [SAMPLES.nullContent, SAMPLES.absentContent],
    repair: "make the content text: `message.content or ''`",
  },
  {
    name: "an empty or null tool_calls",
    samples: [SAMPLES.emptyCalls, SAMPLES.nullCalls],
    repair: "test `if message.tool_calls`, not whether the key is there",
  },
  {
    name: "a call with its arguments as a JSON string",
    samples: [SAMPLES.stringArguments],
    repair: "print the arguments as they are `if arguments is string`",
  },
  {
    name: "a tool result given as an object",
    samples: [SAMPLES.resultObject],
    repair: "make the content text: `content if content is string else content | tojson`",
  },
  {
    name: "a valid tool schema",
    samples: Object.values(SCHEMA_SAMPLES),
    repair: "test that the key is defined and of the type that this line needs, or print the schema with `tojson`",
  },
];

export const renderCrash = defineRule<ContractSearch>({
  check: "contract",
  id: "render-crash",
  severity: "medium",
  since: 1,
  finds: "An error that the template did not raise on purpose.",
  why: "A valid request gets an error that tells its sender nothing.",
  repair: "Handle this form of input, or refuse it on purpose with raise_exception and a message that says why.",
  faulty: { template: chatml({ content: "{{ m.content + '\\n' }}" }) },
  sound: { template: chatml({ content: "{{ m.content ~ '\\n' }}" }) },
  inTemplate(context) {
    const { prober, samples } = context;
    if (prober.renderer.sources.size === 0) return [];
    if (samples.every(({ rendering }) => !rendering)) return [nothingRenders(context)];
    const faults = new Map<number, Fault>();
    for (const probe of samples.filter(({ name }) => name === undefined)) {
      const { result, request, purpose, what } = probe;
      if ("value" in result || !("kind" in result.refusal) || result.refusal.kind === "raised") continue;
      const { message, problem, range, line } = result.refusal;
      if (faults.has(range.start)) continue;
      const form = FORMS.find((each) =>
        each.samples.some((sample) =>
          [prober.probe(sample), prober.send(sample)].some((other) => other.result === result),
        ),
      );
      faults.set(range.start, {
        message: `${form?.name ?? what ?? "a valid conversation"} crashes the template: ${message}`,
        key: form?.name ?? problem,
        site: failureOf(probe, prober),
        request,
        purpose,
        repair: form
          ? `On line ${line}, ${form.repair}.`
          : `Correct line ${line}, or refuse such a request with raise_exception and a message that says why.`,
        // Servers send a result as text.
        ...(result === prober.probe(SAMPLES.resultObject).result && { severity: "low" }),
      });
    }
    return [...faults.values()];
  },
});

function nothingRenders(context: Context): Fault {
  const plain = context.prober.probe(SAMPLES.plain);
  const reason = "refusal" in plain.result ? plain.result.refusal.message : "";
  return {
    message: `no conversation renders, so no contract could be checked: ${reason}`,
    repair: "Correct the template, or pass what it needs in `variables:`.",
    key: "",
    site: failureOf(plain, context.prober),
    request: plain.request,
    blocks: true,
    severity: "high",
  };
}
