// SARIF, JUnit and annotations know only findings, so to them a comparison is one model with a finding per difference.
import type { DifferenceGroup, DiffReport } from "../gate/diff-report.ts";
import type { LiveReport } from "../gate/live-report.ts";
import type { Report, ReportedFinding } from "../gate/report.ts";
import { sha256 } from "../model/hash.ts";
import type { AnyReport } from "./any-report.ts";
import { diffScope, factText, liveScope, structureNotes, unreachedText } from "./diff-wording.ts";
import { counted } from "./wording.ts";

export function asFindings(report: AnyReport): Report {
  if (report.command !== "diff" && report.command !== "live") return report;
  const { ok, sources } = report;
  const model = {
    name: sources.new,
    ok,
    skipped: report.skipped.map((reason) => ({ check: "golden", reason }) as const),
    ...(report.command === "diff"
      ? { findings: diffFindings(report), remarks: [diffScope(report), ...report.remarks], cases: report.conversations }
      : { findings: liveFindings(report), remarks: [liveScope(report)], cases: report.cases.length }),
    profile: {},
    pins: {},
    coverage: [],
    engines: [],
  };
  return { version: 1, command: "check", ok, models: [model] };
}

function finding(rule: string, where: string, message: string, key = where): ReportedFinding {
  const id = sha256(JSON.stringify([rule, key])).slice(0, 6);
  return { id, check: "golden", rule, severity: "high", status: "blocking", where, message };
}

function groupFindings(rule: string, groups: readonly DifferenceGroup[]): ReportedFinding[] {
  return groups.flatMap(({ cause, differences, ...place }) =>
    differences.slice(0, 1).map(({ name, message, request }) => {
      const text = `${cause}, in ${counted(differences.length, "conversation")}; ${message}`;
      return { ...finding(rule, name, text, `${place.template} ${name} ${message}`), ...place, request };
    }),
  );
}

function diffFindings({ text, ids, masks = [], facts, security, unreached }: DiffReport): ReportedFinding[] {
  return [
    ...groupFindings("text-differs", text),
    ...groupFindings("ids-differ", ids),
    ...groupFindings("mask-differs", masks),
    ...facts.map((fact) => finding("fact-differs", fact.name, factText(fact), factText(fact))),
    ...security,
    ...unreached.map((edit) => finding("edit-unreached", edit.template, unreachedText(edit))),
  ];
}

function liveFindings(report: LiveReport): ReportedFinding[] {
  const { differences, shared } = structureNotes(report);
  return [
    ...differences.map((note) => finding("reply-differs", "replies", note, note)),
    ...shared.map((note): ReportedFinding => ({
      ...finding("shared-fault", "replies", note, note),
      severity: "medium",
      status: "warning",
    })),
  ];
}
