import { unlessRefused } from "../../chat/attempt.ts";
import type { Golden } from "../../checks/golden/golden.ts";
import type { Analysis } from "../../checks/offline.ts";
import type { LoadedModel } from "../../model/loaded-model.ts";
import type { TemplateCopy } from "../../model/model.ts";
import { firstDifference } from "../../probe/difference.ts";
import type { Subject } from "../../probe/subject.ts";
import { behind } from "../../servers/serve.ts";
import { asLocked } from "../diff/sides.ts";
import {
  branchEvidence,
  oldLabel,
  oldSourceEvidence,
  shownPrompt,
  sourceEvidence,
  witnessEvidence,
} from "../evidence.ts";
import type { Member } from "../member.ts";
import type { Evidence, PromptEvidence, ReportedFinding, ShownPrompt, TemplateEvidence } from "../report.ts";

const textOf = ({ pieces }: ShownPrompt): string => pieces.map(({ text }) => text).join("");

/** With `member`, a prompt that differs from its golden comes with the recorded one. */
export async function evidenceOf(
  { model, cases }: Subject,
  analysis: Analysis,
  findings: readonly ReportedFinding[],
  member?: Member,
): Promise<Evidence> {
  const locked = member && (await lockedModel(member));
  const explained = (model.files.templates.length === 0 ? [] : cases).map(async (each): Promise<PromptEvidence> => {
    const today = { name: each.name, ...(await shownPrompt(model, each)) };
    const golden = member?.stored?.goldens.get(each.name);
    if (!golden || !(await hasMoved(model, today, golden))) return today;
    const before = await recordedPrompt(golden, today, locked);
    return { ...today, before, ...(golden.text !== undefined && { recorded: golden.text }) };
  });
  const prompts = await Promise.all(explained);
  const cited = new Set(prompts.map(({ before }) => before?.template));
  const old = (locked?.files.templates ?? []).map(oldSourceEvidence).filter(({ label }) => cited.has(label));
  return {
    templates: [...model.files.templates.map((copy) => coveredSource(model, copy, analysis)), ...old],
    prompts,
    witnesses: await witnessEvidence(model, findings),
  };
}

export function coveredSource(model: LoadedModel, copy: TemplateCopy, { coverage }: Analysis): TemplateEvidence {
  const reach = coverage.find(({ template }) => template === copy.label)?.branches;
  const jinja = reach && unlessRefused(() => model.compiled(copy).jinja);
  return sourceEvidence(copy, jinja && branchEvidence(jinja.source, jinja.branches, (id) => !!reach[id]?.reached));
}

/** Undefined where the lock has lost a template's copy, which is a finding of its own. */
async function lockedModel(member: Member): Promise<LoadedModel | undefined> {
  const { stored } = member;
  if (!stored?.lock.templates.every(({ pin }) => stored.templateTexts.has(pin))) return undefined;
  const { model, server } = asLocked(member);
  return stored.lock.templates.length === 0 ? undefined : behind(model, server);
}

async function hasMoved(model: LoadedModel, today: ShownPrompt, { text, ids, error }: Golden): Promise<boolean> {
  if (text === undefined) return error !== undefined && today.error === undefined;
  if (text !== textOf(today)) return true;
  if (!ids || !model.tokenizer) return false;
  const { first, last } = await model.addedIds();
  return firstDifference(ids, [...first, ...today.pieces.map(({ id }) => id), ...last]) !== -1;
}

/** The locked template says which line wrote each token, but only if it still gives the golden text. */
async function recordedPrompt(golden: Golden, today: ShownPrompt, locked?: LoadedModel): Promise<ShownPrompt> {
  const { text, ids = [], error = "" } = golden;
  if (text === undefined) return { error, pieces: [] };
  // Only the ids moved, and the vocabulary that spelled the old ones is gone.
  if (text === textOf(today)) return { pieces: ids.map((id) => ({ id, text: `[${id}]`, line: 0 })) };
  const again = locked && (await shownPrompt(locked, golden));
  if (again?.template === undefined || textOf(again) !== text) return { pieces: [{ text, line: 0 }] };
  return { ...again, template: oldLabel(again.template) };
}
