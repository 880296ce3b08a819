// The pieces of evidence that `check`, `scan`, `diff` and `dev` share.
import { isRefusal } from "../chat/attempt.ts";
import type { ChatRequest } from "../chat/request.ts";
import { clockOf } from "../conversation/clock.ts";
import type { Witness } from "../checks/finding.ts";
import type { Branch } from "../jinja/trace.ts";
import { relativePath } from "../fleet/files.ts";
import { normalizeNewlines, positionAt } from "../jinja/position.ts";
import type { LoadedModel } from "../model/loaded-model.ts";
import type { TemplateCopy } from "../model/model.ts";
import { explainPrompt } from "./explain.ts";
import type { BranchEvidence, ReportedFinding, ShownPrompt, TemplateEvidence, WitnessEvidence } from "./report.ts";

/** The label under which a page holds a template as it was before an edit. */
export const oldLabel = (label: string): string => `${label}, before`;

export function sourceEvidence({ label, file, text }: TemplateCopy, branches: BranchEvidence[] = []): TemplateEvidence {
  return { label, file: relativePath(file), source: normalizeNewlines(text), branches };
}

export function oldSourceEvidence(copy: TemplateCopy): TemplateEvidence {
  return { ...sourceEvidence(copy), label: oldLabel(copy.label) };
}

export function branchEvidence(
  source: string,
  branches: readonly Branch[],
  isReached: (id: number) => boolean,
): BranchEvidence[] {
  const lineAt = (offset: number): number => positionAt(source, offset).line;
  return branches.map(({ id, kind, test, body }) => {
    const code = source.slice(body.start, body.end);
    const [start, end] = [body.end - code.trimStart().length, body.start + code.trimEnd().length];
    const hasBody = body.start !== test.start && start < end;
    return {
      line: lineAt(test.start),
      reached: isReached(id),
      kind,
      test: source.slice(test.start, test.end).replaceAll(/\s*\n\s*/g, " "),
      ...(hasBody && { body: { line: lineAt(start), endLine: lineAt(end) } }),
    };
  });
}

export async function shownPrompt(
  model: LoadedModel,
  conversation: { readonly request: ChatRequest; readonly now?: string | undefined },
): Promise<ShownPrompt> {
  const { request } = conversation;
  try {
    return {
      pieces: await explainPrompt(model, request, clockOf(conversation)),
      template: model.select(request).label,
    };
  } catch (error) {
    if (!isRefusal(error)) throw error;
    return { error: error.message, pieces: [] };
  }
}

/** A witness is found with no server, in the finding's own copy of the template. */
export async function witnessEvidence(
  { unserved }: LoadedModel,
  findings: readonly ReportedFinding[],
): Promise<Record<string, WitnessEvidence>> {
  const entries = findings.flatMap(({ id, template, witness }) => {
    const copy = unserved.files.templates.find(({ label }) => label === template);
    return witness && copy ? [witnessEntry(id, unserved.using(copy), witness)] : [];
  });
  return Object.fromEntries(await Promise.all(entries));
}

async function witnessEntry(id: string, model: LoadedModel, witness: Witness): Promise<[string, WitnessEvidence]> {
  const control = witness.control && (await shownPrompt(model, witness.control));
  return [id, { triggered: await shownPrompt(model, witness), ...(control && { control }) }];
}
