// What the engines that run the model's own template are given.
import { attempt } from "../chat/attempt.ts";
import { templateVariables } from "../chat/chat-template.ts";
import { markPrefill, prefillEnd } from "../chat/prefill.ts";
import type { JsonObject } from "../jinja/json.ts";
import type { LoadedModel } from "../model/loaded-model.ts";
import type { Answers, EngineCase, EngineResult } from "./engine.ts";
import { localTime } from "./host.ts";

export interface Job {
  readonly templates: readonly string[];
  readonly cases: readonly JsonObject[];
}

/** A case as a line for the host, or the result that it already has. */
type Prepared = { readonly sent: JsonObject; readonly finish: (result: EngineResult) => EngineResult } | EngineResult;

/** Sends the cases that `prepare` accepts. It is given a function that numbers a template's text. */
export async function renderPrepared(
  cases: readonly EngineCase[],
  prepare: (item: EngineCase, numbered: (template: string) => number) => Prepared,
  run: (job: Job) => Promise<Answers>,
): Promise<Answers> {
  const templates: string[] = [];
  const numbered = (text: string): number =>
    templates.includes(text) ? templates.indexOf(text) : templates.push(text) - 1;
  const prepared = cases.map((item) => orRefusal(() => prepare(item, numbered)));
  const answers = await run({ templates, cases: prepared.flatMap((item) => ("finish" in item ? [item.sent] : [])) });
  const pending = answers.results.values();
  const results = prepared.map((item) =>
    "finish" in item ? orRefusal(() => item.finish(pending.next().value as EngineResult)) : item,
  );
  return { ...answers, results };
}

/** A bare Jinja engine knows nothing of chats, so we choose its template, name its variables and cut its prefill. */
export function renderBare(
  model: LoadedModel,
  cases: readonly EngineCase[],
  run: (job: Job) => Promise<Answers>,
): Promise<Answers> {
  function prepare({ request, now }: EngineCase, numbered: (template: string) => number): Prepared {
    const { text } = model.select(request);
    const prefill = markPrefill(request, text);
    const variables = templateVariables(request, model.files.specialTokens, prefill);
    return {
      sent: { template: numbered(text), variables, now: localTime(now) },
      finish: (result) =>
        prefill && result.status === "rendered" && result.text !== undefined
          ? { ...result, text: result.text.slice(0, prefillEnd(result.text, prefill)) }
          : result,
    };
  }
  return renderPrepared(cases, prepare, run);
}

function orRefusal<Value>(compute: () => Value): Value | EngineResult {
  const outcome = attempt(compute);
  return "value" in outcome ? outcome.value : { status: "refused", message: outcome.refusal.message };
}
