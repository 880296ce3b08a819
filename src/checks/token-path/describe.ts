import { unlessRefused } from "../../chat/attempt.ts";
import type { EngineResult, EngineRun, NotRendered, Rendered } from "../../engines/engine.ts";
import { normalizeNewlines, offsetAt } from "../../jinja/position.ts";
import { quote } from "../../jinja/visible.ts";
import type { LoadedModel } from "../../model/loaded-model.ts";
import { clockOf } from "../../conversation/clock.ts";
import { describeIdDifference, describeTextDifference } from "../../probe/difference.ts";
import { placeOf, type Place } from "../../probe/place.ts";
import { blamed, madeAt } from "../../probe/blame.ts";
import type { Answer } from "../golden/golden.ts";
import { offsetOfDifference } from "../golden/offset.ts";
import type { Case } from "../../conversation/case.ts";
import type { DifferenceKind } from "./compare.ts";
import { provenRewrites } from "./explain.ts";

export interface Comparison {
  readonly model: LoadedModel;
  readonly run: EngineRun;
  readonly testCase: Case;
  readonly result: EngineResult;
  readonly expected: Answer;
}

export interface Description {
  readonly message: string;
  /** Why, where that is proved: it follows the engine's name in a sentence. */
  readonly because: string | undefined;
  readonly place: Place | undefined;
}

export async function describeDifference(kind: DifferenceKind, comparison: Comparison): Promise<Description> {
  const { model, run, testCase, result, expected } = comparison;
  const rewrites = await provenRewrites(model, testCase, result, run.rewrites ?? []);
  const sameText = kind === "ids" && "text" in result && result.text !== undefined && result.text === expected.text;
  const because = sameText ? "gives other ids for the same text" : rewrites.map(({ does }) => does).join(", and ");
  const found = result.status === "rendered" ? await ofRender(kind, comparison, result) : ofFailure(comparison, result);
  return {
    message: because ? `${found.message}; it ${because}` : found.message,
    because: because || undefined,
    place: found.place,
  };
}

type Found = Pick<Description, "message" | "place">;

function ofFailure({ model, run, testCase }: Comparison, { status, message, line }: NotRendered): Found {
  return {
    message: `${run.name} ${status === "crashed" ? message : `fails: ${message}`}`,
    place: line === undefined ? undefined : lineOf(model, testCase, line),
  };
}

async function ofRender(kind: DifferenceKind, comparison: Comparison, { text, ids = [] }: Rendered): Promise<Found> {
  const { model, run, testCase, expected } = comparison;
  if (kind === "unrecorded")
    return {
      message: `the golden has no ${ids.length > 0 ? "ids" : "text"} to compare ${run.name} with`,
      place: undefined,
    };
  if (kind === "accepted") {
    const message = `${run.name} renders a request that should be refused with ${quote(expected.error ?? "")}`;
    return { message, place: blamed(model, testCase, 0) };
  }
  const difference =
    kind === "ids"
      ? await describeIdDifference(expected.ids ?? [], ids, model.tokenizer)
      : describeTextDifference(expected.text ?? "", text ?? "");
  const offset = await offsetOfDifference(expected, { text, ids }, model.tokenizer);
  return { message: `${difference} on ${run.name}`, place: writerOf(model, testCase, expected, offset) };
}

/** Engines differ in how they compute text, so this is the expression that made it, wherever it was printed. */
function writerOf(model: LoadedModel, testCase: Case, expected: Answer, offset: number): Place | undefined {
  const text = unlessRefused(() => model.render(testCase.request, { now: clockOf(testCase) }));
  const agrees = text?.slice(0, offset) === (expected.text?.slice(0, offset) ?? "");
  return agrees ? blamed(model, testCase, offset, madeAt) : undefined;
}

function lineOf(model: LoadedModel, { request }: Case, line: number): Place | undefined {
  const copy = unlessRefused(() => model.select(request));
  if (!copy) return undefined;
  const source = normalizeNewlines(copy.text);
  const text = source.split("\n")[line - 1];
  if (text === undefined) return undefined;
  const start = offsetAt(source, { line, column: 1 });
  return placeOf(copy, { start: start + text.length - text.trimStart().length, end: start + text.length });
}
