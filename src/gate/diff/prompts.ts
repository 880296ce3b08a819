import { unlessRefused } from "../../chat/attempt.ts";
import { stringifyJson } from "../../chat/json.ts";
import type { ChatRequest } from "../../chat/request.ts";
import { describeIdDifference, firstDifference } from "../../probe/difference.ts";
import { ownAnswers, type OwnAnswer } from "../../checks/golden/answers.ts";
import { EditBlame } from "../../probe/edit-blame.ts";
import { differencesOf } from "../../checks/golden/check.ts";
import type { Case } from "../../conversation/case.ts";
import { quote } from "../../jinja/visible.ts";
import type { TemplateCopy } from "../../model/model.ts";
import type { Change, DifferenceGroup, PromptDifference } from "../diff-report.ts";
import { awaitChange, mapChange, SIDES } from "./change.ts";
import type { Side } from "./sides.ts";
import { deployedCase } from "../../probe/served.ts";
import { serverOf } from "../../servers/served-model.ts";
import { DEFAULT_TRANSFORMERS } from "../../chat/transformers.ts";
import { maskDifference } from "./masks.ts";
import { relativePath } from "../../fleet/files.ts";
import { isDeepStrictEqual } from "node:util";

type Cause = Omit<DifferenceGroup, "differences">;

export interface CausedDifference extends Cause {
  readonly kind: "text" | "ids" | "masks";
  readonly difference: PromptDifference;
}

export interface Comparison {
  readonly differences: readonly CausedDifference[];
  /** How many conversations at least one side renders. */
  readonly rendered: number;
}

export function casesOn({ model, variables }: Side, conversations: readonly Case[]): Case[] {
  return conversations.map((each) => deployedCase(model, variables, each));
}

async function answersOf(side: Side, conversations: readonly Case[]): Promise<Map<string, OwnAnswer>> {
  const answers = await ownAnswers(side.model, casesOn(side, conversations));
  if (side.model.tokenizer) return answers;
  const recorded = new Map(side.goldens?.map(({ text, ids }) => [text, ids]));
  return new Map([...answers].map(([name, answer]) => [name, { ...answer, ids: recorded.get(answer.text) }]));
}

export async function comparePrompts(sides: Change<Side>, conversations: readonly Case[]): Promise<Comparison> {
  const all = await awaitChange(mapChange(sides, (side) => answersOf(side, conversations)));
  const blame = blamer(sides);
  const differences: CausedDifference[] = [];
  let rendered = 0;
  for (const { name, kind, request, now } of conversations) {
    const conversation = deployedCase(sides.new.model, sides.new.variables, { name, kind, request, now });
    const answers = mapChange(all, (each) => each.get(name) ?? {});
    if ((answers.old.text ?? answers.new.text) !== undefined) rendered++;
    const prompt = mapChange(answers, ({ text, error }) => (text === undefined ? { error: error ?? "" } : { text }));
    const shown = { name, kind, request: conversation.request, ...(now !== undefined && { now }), prompt };

    const [inText] = await differencesOf(
      sides.new.model,
      { request, ...prompt.old },
      { ...answers.new, ids: undefined },
    );
    const inIds = inText ? undefined : await idDifference(sides, answers);
    if (inText)
      differences.push({ kind: "text", ...blame(conversation), difference: { ...shown, message: inText.message } });
    if (inIds)
      differences.push({
        kind: "ids",
        cause: "the same text gives other ids",
        difference: { ...shown, message: inIds },
      });
    if (inText || inIds || answers.new.text === undefined) continue;
    const inMask = await maskDifference(sides, { name, kind, request, now });
    if (inMask) differences.push({ kind: "masks", ...inMask.cause, difference: { ...shown, message: inMask.message } });
  }
  return { differences, rendered };
}

async function idDifference(sides: Change<Side>, answers: Change<OwnAnswer>): Promise<string | undefined> {
  const { old: before, new: after } = mapChange(answers, ({ ids }) => ids);
  const index = before && after ? firstDifference(before, after) : -1;
  if (!before || !after || index === -1) return undefined;
  const token = (await sides.new.model.tokenizer?.tokenize(answers.new.text ?? ""))?.[index];
  const near = token && answers.new.text?.slice(token.start);
  // Each side's ids mean something only in its own vocabulary, so the text stands in for their pieces.
  return (await describeIdDifference(before, after)) + (near ? `, at ${quote(near, 24)}` : "");
}

export function selectedCopies(sides: Change<Side>, request: ChatRequest): Change<TemplateCopy | undefined> {
  return mapChange(sides, ({ model }) => unlessRefused(() => model.select(request)));
}

export function editCause({ label: template, file, embedded }: TemplateCopy, line: number): Cause {
  const cause = `the edit on line ${line} of the ${template} template`;
  return { cause, template, file: relativePath(file), ...(embedded && { embedded }), line };
}

function blamer(sides: Change<Side>): (conversation: Pick<Case, "request" | "now">) => Cause {
  const blames = new Map<string, EditBlame>();
  return (conversation) => {
    const { old: before, new: after } = selectedCopies(sides, conversation.request);
    if (!before || !after) return { cause: `the ${before ? "new" : "old"} side has no template for the request` };
    const [was, is] = SIDES.map((side) => sides[side].model.files.transformers ?? DEFAULT_TRANSFORMERS);
    if (was !== is && before.pin === after.pin) return { cause: "the releases of transformers differ" };
    if (serverOf(sides.old.model) !== serverOf(sides.new.model) && before.pin === after.pin)
      return { cause: "the servers differ" };
    const key = `${before.pin} ${after.label}`;
    const blame = blames.get(key) ?? new EditBlame(sides.new.model, after, before.text);
    blames.set(key, blame);
    const place = blame.placeFor(conversation);
    if (place?.line !== undefined) return editCause(after, place.line);
    if (stringifyJson(sides.old.variables) !== stringifyJson(sides.new.variables)) {
      return { cause: "the config's variables differ" };
    }
    const sameTokens = isDeepStrictEqual(sides.old.model.files.specialTokens, sides.new.model.files.specialTokens);
    return { cause: sameTokens ? `the ${after.label} template refuses in another way` : "the special tokens differ" };
  };
}

/** In the order of the new source. */
export function grouped(all: readonly CausedDifference[], kind: CausedDifference["kind"]): DifferenceGroup[] {
  const rank = ({ difference }: CausedDifference): number => Number(difference.kind === "generated");
  const size = ({ difference }: CausedDifference): number => stringifyJson(difference.request).length;
  const groups = new Map<string, Cause & { differences: PromptDifference[] }>();
  for (const { kind: own, difference, ...cause } of all.toSorted((a, b) => rank(a) - rank(b) || size(a) - size(b))) {
    if (own !== kind) continue;
    const group = groups.get(cause.cause) ?? { ...cause, differences: [] };
    groups.set(cause.cause, group);
    group.differences.push(difference);
  }
  return [...groups.values()].toSorted((a, b) => (a.line ?? 0) - (b.line ?? 0));
}
