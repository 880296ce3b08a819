import { unlessRefused } from "../../chat/attempt.ts";
import { stringifyJson } from "../../chat/json.ts";
import { quote } from "../../jinja/visible.ts";
import type { LoadedModel } from "../../model/loaded-model.ts";
import type { TemplateCopy } from "../../model/model.ts";
import { describeIdDifference, describeTextDifference, firstDifference } from "../../probe/difference.ts";
import type { Finding } from "../finding.ts";
import type { Place } from "../../probe/place.ts";
import type { Case } from "../../conversation/case.ts";
import type { Subject } from "../../probe/subject.ts";
import type { OwnAnswer } from "./answers.ts";
import { EditBlame } from "../../probe/edit-blame.ts";
import { blamed } from "../../probe/blame.ts";
import type { Golden } from "./golden.ts";
import { offsetOfDifference } from "./offset.ts";
import { findingOf, type Details, type Rule } from "../rule.ts";
import { caseChanged } from "./rules/case-changed.ts";
import { goldenMissing } from "./rules/golden-missing.ts";
import { refusalChanged } from "./rules/refusal-changed.ts";
import { textMismatch } from "./rules/text-mismatch.ts";
import { tokenMismatch } from "./rules/token-mismatch.ts";

export interface Recorded {
  readonly goldens: ReadonlyMap<string, Golden>;
  /** The pinned text of the template that a copy replaces, where it differs. */
  readonly oldTextOf: (copy: TemplateCopy) => string | undefined;
}

interface Difference {
  readonly rule: Rule;
  readonly message: string;
}
type Blame = (testCase: Case) => Place | undefined;

export async function checkGoldens(
  { model, cases }: Subject,
  answers: ReadonlyMap<string, OwnAnswer>,
  recorded: Recorded,
): Promise<Finding[]> {
  const blame = blamer(model, recorded);
  const findings = cases.map(async (testCase): Promise<Finding[]> => {
    const golden = recorded.goldens.get(testCase.name);
    const common = { where: testCase.name, key: "" };
    const caseFile = testCase.file === undefined ? {} : { place: { file: testCase.file } };
    if (!golden) return [missingGolden(testCase.name, { ...caseFile, since: testCase.since ?? 1 })];
    const answer = answers.get(testCase.name) ?? {};
    const differences = await differencesOf(model, golden, answer);
    if (stringifyJson(golden.request) !== stringifyJson(testCase.request)) {
      const message = `the request is not the recorded one${differences[0] ? `; ${differences[0].message}` : ""}`;
      const cause = "a case's request, or the config's variables, changed";
      return [findingOf(caseChanged, { ...common, ...caseFile, message, cause })];
    }
    if (differences.length === 0) return [];

    const edited = blame(testCase);
    const place = edited ?? blamed(model, testCase, await offsetOfDifference(answer, golden, model.tokenizer));
    const cause = causeOf(edited, golden.text === answer.text && golden.error === answer.error);
    return differences.map(({ rule, message }) =>
      findingOf(rule, { ...common, message, cause, ...(place && { place }) }),
    );
  });
  return (await Promise.all(findings)).flat();
}

export function missingGolden(where: string, details: Pick<Details, "place" | "since">): Finding {
  return findingOf(goldenMissing, {
    where,
    key: "",
    message: "the case has no golden",
    cause: "a case has no golden",
    ...details,
  });
}

function causeOf(edited: Place | undefined, sameText: boolean): string {
  if (edited) return `the edit on line ${edited.line} of the ${edited.template} template changes the prompt`;
  return sameText ? "the same text now gives other ids" : "the prompt is not the recorded one";
}

function blamer(model: LoadedModel, { oldTextOf }: Recorded): Blame {
  const blames = new Map<TemplateCopy, EditBlame>();
  return (testCase) => {
    const copy = unlessRefused(() => model.select(testCase.request));
    const oldText = copy && oldTextOf(copy);
    if (!copy || oldText === undefined) return undefined;
    const blame = blames.get(copy) ?? new EditBlame(model, copy, oldText);
    blames.set(copy, blame);
    return blame.placeFor(testCase);
  };
}

export async function differencesOf(model: LoadedModel, golden: Golden, answer: OwnAnswer): Promise<Difference[]> {
  if (golden.error !== undefined || answer.error !== undefined) {
    const message = refusalChange(golden, answer);
    return message === undefined ? [] : [{ rule: refusalChanged, message }];
  }
  const differences: Difference[] = [];
  if (answer.text !== undefined && answer.text !== golden.text) {
    differences.push({ rule: textMismatch, message: describeTextDifference(golden.text ?? "", answer.text) });
  }
  if (answer.ids && !golden.ids) differences.push({ rule: goldenMissing, message: "the golden has no ids" });
  if (answer.ids && golden.ids && firstDifference(golden.ids, answer.ids) !== -1) {
    const message = await describeIdDifference(golden.ids, answer.ids, model.tokenizer);
    differences.push({ rule: tokenMismatch, message });
  }
  return differences;
}

function refusalChange({ error: before }: Golden, { text, ids, error, raised }: OwnAnswer): string | undefined {
  if (error === undefined)
    return (text ?? ids) ? `it renders now; it was refused with ${quote(before ?? "")}` : undefined;
  if (before === undefined) return `it rendered, and is now refused: ${error}`;
  return raised && error !== before ? `it was refused with ${quote(before)}, and now with ${quote(error)}` : undefined;
}
