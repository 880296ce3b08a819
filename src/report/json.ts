import { stringifyJson } from "../chat/json.ts";
import type { AnyReport } from "./any-report.ts";

/** What a terminal or a CI runner would act on. JSON's own escapes hide it without changing the value. */
const ACTIVE = /[\u007f-\u009f\p{Cf}\p{Zl}\p{Zp}]|#(?=#(?:vso)?\[)/giu;

const escaped = (text: string): string =>
  text.replaceAll(/./gs, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);

/** One value and a line feed. Floats, big integers and the order of keys survive, so a witness replays. */
export function jsonText(value: unknown, indent = 0): string {
  return `${stringifyJson(value, indent).replaceAll(ACTIVE, escaped)}\n`;
}

export function formatJson(report: AnyReport): string {
  if (report.command === "diff" || report.command === "live") return jsonText({ ...report, evidence: undefined }, 2);
  return jsonText({ ...report, models: report.models.map(({ evidence: _evidence, ...model }) => model) }, 2);
}
