import { rangeOfPlace, type Place } from "../../probe/place.ts";
import { sourceFrame } from "../../jinja/frame.ts";
import { normalizeNewlines } from "../../jinja/position.ts";
import type { TemplateCopy } from "../../model/model.ts";
import type { Subject } from "../../probe/subject.ts";
import { failureText } from "../failure.ts";
import type { ModelReport, ReportedFinding } from "../report.ts";
import type { Audit } from "./run-checks.ts";
import type { Judged } from "./verdict.ts";
import { serverOf } from "../../servers/served-model.ts";
import { LoadedModel } from "../../model/loaded-model.ts";
import type { Case } from "../../conversation/case.ts";
import { newerIdsRemarks, newerPromptRemarks } from "../releases.ts";
import { relativePath } from "../../fleet/files.ts";
import { purposeThatRepairs } from "../../repair/repairable.ts";

const NEW_IN_RELEASE = "(new in this release, so only a warning until the next `record`)";

type Audited = Pick<Audit, "analysis" | "findings" | "skipped"> & Partial<Pick<Audit, "engines" | "errors">>;

/** `tried` are further conversations on which the releases of transformers may differ. */
export function modelReport(
  name: string,
  { model, cases }: Subject,
  audit: Audited,
  tried: readonly Case[] = [],
): ModelReport {
  const { files } = model;
  const server = serverOf(model);
  const { errors = [], engines = [], analysis, skipped } = audit;
  return {
    name,
    ok: errors.length === 0 && audit.findings.every(({ status }) => status !== "blocking"),
    ...(errors.length > 0 && { error: errors.join("\n") }),
    ...(server && { server: { name: server.name, version: server.version, tested: server.tested } }),
    profile: analysis.profile,
    skipped,
    findings: audit.findings.map((finding) => reportedFinding(finding, files.templates)),
    pins: Object.fromEntries(files.templates.map(({ label, pin }) => [label, pin])),
    cases: cases.length,
    coverage: analysis.coverage.map(({ template, branches }) => {
      const missed = branches.filter(({ reached }) => !reached).map(({ line, column }) => ({ line, column }));
      return { template, reached: branches.length - missed.length, total: branches.length, missed };
    }),
    engines,
    remarks: [...remarksOn(model), ...newerPromptRemarks(model, [...cases, ...tried])],
  };
}

/** A model that has only these findings, or could not be checked at all. */
export function bareReport(name: string, outcome: { error: string } | { findings: ReportedFinding[] }): ModelReport {
  const empty = { profile: {}, skipped: [], findings: [], pins: {}, cases: 0, coverage: [], engines: [], remarks: [] };
  return { name, ok: false, ...empty, ...outcome };
}

/** One model's failure must not hide the others' results. */
export function unreadable(name: string, error: unknown): ModelReport {
  return bareReport(name, { error: failureText(error) });
}

export function remarksOn(model: LoadedModel): string[] {
  const { placeholderTokens, hub } = model.files;
  return [
    ...(placeholderTokens ? ["a bare template has no tokenizer: bos_token is <s> and eos_token is </s>"] : []),
    ...(hub ? [`${hub.repository} at commit ${hub.commit}`] : []),
    ...model.caveats,
    ...newerIdsRemarks(model),
  ];
}

/** One review accepts all of a finding's decisions, so one that was planted among a vendor's must be shown. */
function otherLinesOf({ place, others = [], passages = [] }: Judged): number[] | undefined {
  const shown = new Set([place, ...passages].map((each) => each?.line));
  const lines = new Set(others.flatMap(({ line }) => (line === undefined || shown.has(line) ? [] : line)));
  return lines.size > 0 ? [...lines].toSorted((a, b) => a - b) : undefined;
}

export function reportedFinding(finding: Judged, templates: readonly TemplateCopy[]): ReportedFinding {
  const { id, check, rule, severity, status, where, place } = finding;
  const message = finding.new ? `${finding.message} ${NEW_IN_RELEASE}` : finding.message;
  const { repair, request, witness, diff, cause, causedBy, engine, reason, known } = finding;
  const copy = templates.find(({ label }) => label === place?.template);
  const located = {
    ...place,
    file: place && relativePath(place.file),
    embedded: copy?.embedded || undefined,
    frame: place && copy && frameOf(copy, place),
  };
  const optional = {
    ...located,
    new: finding.new,
    for: finding.purpose,
    fix: purposeThatRepairs(finding, copy),
    reopened: finding.earlierReason === undefined ? undefined : true,
    repair,
    request,
    witness,
    diff,
    passages: finding.passages,
    otherLines: otherLinesOf(finding),
    cause,
    causedBy,
    engine,
    reason,
    known,
  };
  const present = Object.entries(optional).filter(([, value]) => value !== undefined);
  return { id, check, rule, severity, status, where, message, ...Object.fromEntries(present) };
}

function frameOf({ text }: TemplateCopy, place: Place): string | undefined {
  const source = normalizeNewlines(text);
  return place.line === undefined ? undefined : sourceFrame(source, rangeOfPlace(source, place));
}
