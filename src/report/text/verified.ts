import type { Comparison } from "../../gate/verify/comparison.ts";
import type { VerifyResult } from "../../gate/verify/verify.ts";
import { quote } from "../../jinja/visible.ts";
import { counted, oneLine } from "../wording.ts";
import { indented, listed, page, styleOf, type TextOptions } from "./style.ts";

const NAMES_SHOWN = 12;

export function formatVerified(result: VerifyResult, options: TextOptions): string {
  const { ok, differences, matches, unchecked, hint } = result;
  const style = styleOf(options);
  const name = oneLine(result.name);
  return page([
    ok
      ? `${style.green("✓")} This copy matches the manifest of ${name}`
      : `${style.red("✗")} This copy is not the release ${name}: ${counted(differences.length, "difference")}`,
    ...indented([
      ...differences.map(differenceText),
      ...(matches.length > 0 ? [style.dim(`Same: ${listed(matches.map(subjectOf), NAMES_SHOWN)}`)] : []),
      ...unchecked.map((part) => `Not checked: ${oneLine(part)}`),
      hint ?? "",
    ]),
  ]);
}

function subjectOf({ kind, name }: Comparison): string {
  if (kind === "rendering") return `the rendering of ${name}`;
  return oneLine(kind === "template" || kind === "vocabulary" ? `${kind} ${name}` : name);
}

function differenceText(difference: Comparison): string {
  const { kind, expected, actual } = difference;
  const shown = (value: string): string => (kind === "special token" ? quote(value) : value.slice(0, 12));
  const subject = subjectOf(difference);
  if (actual === undefined) return `${subject} is missing`;
  if (expected === undefined) return `${subject} is not in the manifest`;
  if (kind === "rendering") return `${subject} differs: found ${oneLine(actual)}`;
  return `${subject} differs: expected ${shown(expected)}, found ${shown(actual)}`;
}
