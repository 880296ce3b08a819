// The slower answers about a draft, which are worked out on a thread of their own.
import { linkCauses } from "../../checks/portability/link.ts";
import { PORTABILITY_TARGETS } from "../../checks/portability/targets.ts";
import { analysisOf } from "../check/cached-checks.ts";
import { coveredSource } from "../check/evidence.ts";
import { reportedFinding } from "../check/model-report.ts";
import { memberAnalysis } from "../check/run-checks.ts";
import { judgeForScan } from "../check/verdict.ts";
import type { DifferenceGroup } from "../diff-report.ts";
import { compareSides } from "../diff/diff.ts";
import type { Side } from "../diff/sides.ts";
import { witnessEvidence } from "../evidence.ts";
import { Mender } from "../../repair/mend.ts";
import { REPAIRS } from "../../repair/repairs.ts";
import { Trial } from "../../repair/trial.ts";
import { serverOf } from "../../servers/served-model.ts";
import { differencesIn, type Changes, type Draft, type Findings, type Repairs } from "./protocol.ts";
import { withDraft, type Workbench } from "./workbench.ts";

export interface Question extends Draft {
  /** The template when the command started. */
  readonly original: string;
  readonly only?: string | undefined;
}

export async function findingsOf(bench: Workbench, { text }: Question): Promise<Findings> {
  const { member, purposes } = bench;
  const { copy, ...subject } = await withDraft(bench, text);
  const { model } = subject;
  const analysis = await (member
    ? memberAnalysis({ ...member, subject })
    : analysisOf(subject, { portability: PORTABILITY_TARGETS, purposes }));
  const findings = judgeForScan(linkCauses(analysis.findings)).map((each) =>
    reportedFinding(each, model.files.templates),
  );
  return {
    findings,
    skipped: analysis.skipped,
    template: coveredSource(model, copy, analysis),
    witnesses: await witnessEvidence(model, findings),
  };
}

export async function changesOf(bench: Workbench, { text, original }: Question): Promise<Changes> {
  const sideOf = async (name: string, draft: string): Promise<Side> => {
    const { model, cases, variables } = await withDraft(bench, draft);
    const own = cases.filter(({ kind }) => kind !== "built-in");
    return { name, model: model.unserved, cases: own, variables, server: serverOf(model)?.name };
  };
  const sides = { old: await sideOf("as opened", original), new: await sideOf("the editor", text) };
  const { evidence, ...whole } = await compareSides(sides, { evidence: true });
  const { prompts, ...rest } = evidence ?? { templates: [] };
  // An edit may change hundreds of conversations, and drawing them all would hold up the next keystroke.
  const shortened = (groups: readonly DifferenceGroup[] = []) =>
    groups.map(({ differences, ...group }) => ({
      ...group,
      total: differences.length,
      differences: differences.filter((each) => prompts?.has(each)),
    }));
  const report = { ...whole, text: shortened(whole.text), ids: shortened(whole.ids), masks: shortened(whole.masks) };
  return {
    report,
    differing: differencesIn(whole).length,
    evidence: rest,
    prompts: differencesIn(report).map((each) => prompts?.get(each) ?? null),
  };
}

export async function repairsOf(bench: Workbench, { text, only }: Question): Promise<Repairs> {
  const { purposes = [] } = bench;
  const { copy, ...subject } = await withDraft(bench, text);
  const skipped = only === undefined ? [] : REPAIRS.map(({ id }) => id).filter((id) => id !== only);
  const mender = new Mender(new Trial(subject, { purposes, engines: [] }), new Set(skipped));
  await mender.mendTemplates(purposes);
  const mended = mender.trial.subject.model.files.templates.find(({ label }) => label === copy.label);
  // The model's other templates are repaired too, but they are not in the editor.
  const made = mender.made.filter(({ diff }) => diff.startsWith(`--- ${copy.label}\n`));
  return { made, text: mended?.text ?? text };
}
