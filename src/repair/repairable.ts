import type { Finding } from "../checks/finding.ts";
import type { TemplateCopy } from "../model/model.ts";
import { COPY_REPAIRS } from "./files/copies.ts";
import type { FixPurpose, Repair } from "./repair.ts";
import { FILE_REPAIRS, REPAIRS } from "./repairs.ts";
import { isAmong } from "./samples.ts";

/** The purpose under which `fix` has a repair for a finding. Only running it tells whether the proof accepts that. */
export function purposeThatRepairs(finding: Finding, copy: TemplateCopy | undefined): FixPurpose | undefined {
  const { check, rule, request } = finding;
  if (check !== "contract" || !copy) return undefined;
  if ([...FILE_REPAIRS, ...COPY_REPAIRS].some(({ rules }) => rules.includes(rule))) return "chat";
  const repairs = ({ rules, shownBy }: Repair): boolean =>
    rules.includes(rule) && (typeof shownBy === "function" || isAmong(shownBy, request));
  return REPAIRS.find(repairs)?.purpose;
}
