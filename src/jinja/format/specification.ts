// Python's `format(value, specification)`.
import { COST, reserveText, spend } from "../budget.ts";
import { fail } from "../errors.ts";
import { Float } from "../json.ts";
import { sliceCodePoints } from "../text/code-points.ts";
import { pad } from "../text/pad.ts";
import { concat, type Str } from "../text/str.ts";
import { isNegative } from "../values/floats.ts";
import { toFloat } from "../values/numbers.ts";
import { toStr } from "../values/print.ts";
import { numberOf, strOf, typeName, type Int, type Value } from "../values/value.ts";
import { characterOf, floatDigits, intDigits, radixPrefix } from "./digits.ts";

const SPECIFICATION =
  /^(?:(?<fill>.)?(?<align>[<>=^]))?(?<sign>[-+ ])?(?<unsignedZero>z)?(?<alternate>#)?(?<zero>0)?(?<width>\d+)?(?<grouping>[,_])?(?:\.(?<precision>\d+))?(?<type>.)?$/su;

type Specification = Partial<
  Record<
    "fill" | "align" | "sign" | "unsignedZero" | "alternate" | "zero" | "width" | "grouping" | "precision" | "type",
    string
  >
>;

interface Parts {
  readonly negative: boolean;
  readonly prefix: string;
  /** The digits that may be grouped, and what follows them. */
  readonly whole: string;
  readonly rest: string;
}

export function formatValue(value: Value, written: string): Str {
  if (written === "") return toStr(value);
  spend(COST.structure);
  const invalid = (): never => fail("value", `invalid format specification '${written}' for a ${typeName(value)}`);
  const spec: Specification = SPECIFICATION.exec(written)?.groups ?? invalid();
  const str = strOf(value);
  if (str !== undefined) return formatText(str, spec) ?? invalid();
  const number = numberOf(value) ?? invalid();
  const asFloat = number instanceof Float || /[efg%]/i.test(spec.type ?? "");
  const parts = asFloat ? floatParts(toFloat(number), spec) : intParts(number, spec);
  return layOut(parts ?? invalid(), spec);
}

function formatText(str: Str, spec: Specification): Str | undefined {
  const { align = "<", type = "s", precision } = spec;
  if (type !== "s" || align === "=" || spec.sign || spec.unsignedZero || spec.alternate || spec.grouping)
    return undefined;
  const cut = precision === undefined ? str : sliceCodePoints(str, 0, Number(precision));
  return pad(cut, Number(spec.width ?? 0), align, spec.fill ?? spec.zero);
}

function intParts(int: Int, spec: Specification): Parts | undefined {
  const { type = "d", grouping } = spec;
  const types = grouping === "," ? "d" : grouping === "_" ? "dboxX" : "dboxXnc";
  if (!types.includes(type) || spec.precision || spec.unsignedZero) return undefined;
  if (type === "c") {
    return spec.sign || spec.alternate ? undefined : { negative: false, prefix: "", whole: "", rest: characterOf(int) };
  }
  return { negative: int < 0, prefix: spec.alternate ? radixPrefix(type) : "", whole: intDigits(int, type), rest: "" };
}

function floatParts(value: number, spec: Specification): Parts | undefined {
  const { type = "" } = spec;
  if (!(spec.grouping ? "eEfFgG%" : "eEfFgG%n").includes(type)) return undefined;
  const precision = spec.precision === undefined ? undefined : Number(spec.precision);
  const alternate = spec.alternate !== undefined;
  const digits =
    type === "%"
      ? `${floatDigits(value * 100, "f", precision, alternate)}%`
      : floatDigits(value, type === "n" ? "g" : type, precision, alternate);
  const whole = /^\d*/.exec(digits)?.[0] ?? "";
  const negative = isNegative(value) && !(spec.unsignedZero && whole !== "" && !/^[0.]*[1-9]/.test(digits));
  return { negative, prefix: "", whole, rest: digits.slice(whole.length) };
}

/** Zeros that fill a number up to `width` are grouped like its digits. */
function group(digits: string, separator: string, size: number, width: number): string {
  reserveText(width);
  const padded = digits.padStart(width - Math.floor((width - 1) / (size + 1)), "0");
  spend(padded.length * COST.item);
  const groups: string[] = [];
  for (let end = padded.length; end > 0; end -= size) groups.push(padded.slice(Math.max(0, end - size), end));
  return groups.reverse().join(separator);
}

function layOut({ negative, prefix, whole, rest }: Parts, spec: Specification): Str {
  const { fill = spec.zero ?? " ", align = spec.zero ? "=" : ">", sign = "-", grouping } = spec;
  const width = Number(spec.width ?? 0);
  const lead = (negative ? "-" : sign.replace("-", "")) + prefix;
  const zeroWidth = fill === "0" && align === "=" ? Math.max(0, width - lead.length - rest.length) : 0;
  const size = radixPrefix(spec.type ?? "") === "" ? 3 : 4;
  const body = (grouping && whole !== "" ? group(whole, grouping, size, zeroWidth) : whole) + rest;
  return align === "=" ? concat(lead, pad(body, width - lead.length, ">", fill)) : pad(lead + body, width, align, fill);
}
