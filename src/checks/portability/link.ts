import type { Finding } from "../finding.ts";

/** Gives a parity finding the cause and repair of the lint finding that foresaw it, so that reports show one problem. */
export function linkCauses(findings: readonly Finding[]): Finding[] {
  const lint = findings.filter(({ check }) => check === "portability");
  return findings.map((finding) => {
    const { cause, repair } = (finding.check === "parity" && lint.find((each) => foresees(each, finding))) || {};
    return cause && repair ? { ...finding, cause, repair } : finding;
  });
}

function foresees(lint: Finding, { place, engine = "" }: Finding): boolean {
  if (!place?.line || !lint.place?.line || place.template !== lint.place.template) return false;
  const overlaps =
    place.line <= (lint.place.endLine ?? lint.place.line) && lint.place.line <= (place.endLine ?? place.line);
  return overlaps && (lint.targets?.includes(engine) ?? false);
}
