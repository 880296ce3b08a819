import { normalizeNewlines } from "../../../jinja/position.ts";
import type { TemplateCopy } from "../../../model/model.ts";
import type { ContractSearch, Fault } from "../rule.ts";
import { defineRule } from "../../rule.ts";
import { chatml, SOUND } from "../../example.ts";

export const ACCIDENT_KEYS = { byteOrderMark: "byte order mark", carriageReturns: "carriage returns" } as const;

export const fileAccident = defineRule<ContractSearch>({
  check: "contract",
  id: "file-accident",
  severity: "medium",
  since: 1,
  finds: "A byte order mark or CRLF line ends in a template, or tokenizer files that contradict each other.",
  why: "Nobody meant them, and they change what the model reads.",
  repair: "Export the model's files again from their source.",
  faulty: { template: chatml({ start: "\ufeff" }) },
  sound: SOUND,
  inModel({ prober }) {
    const { templates, oddities } = prober.renderer.model.files;
    const odd = oddities
      .filter(({ key }) => key === undefined)
      .map(({ rule, file, message, remedy, setting }): Fault => ({
        message: remedy === undefined ? message : `${message}; ${remedy}`,
        key: `${rule} ${message}`,
        site: { file },
        about: { setting },
        blocks: true,
        ...(rule === "vocabulary-mismatch" && {
          severity: "high",
          repair: "Name the tokenizer folder that this GGUF was converted from.",
        }),
      }));
    return [...odd, ...templates.flatMap((copy) => accidentsIn(copy, prober.renderer.sources.has(copy)))];
  },
});

function accidentsIn(copy: TemplateCopy, served: boolean): Fault[] {
  const faults: Fault[] = [];
  if (copy.text.startsWith("\ufeff")) {
    faults.push({
      message: "the template starts with a byte order mark (BOM), which transformers keeps and prints in every prompt",
      key: ACCIDENT_KEYS.byteOrderMark,
      site: { copy, range: { start: 0, end: 1 } },
      blocks: served,
      repair: "Save the file as UTF-8 without a BOM.",
    });
  }
  if (copy.carriageReturns) {
    const start = Math.max(0, normalizeNewlines(copy.text).indexOf("\n"));
    faults.push({
      message:
        "the template has carriage returns (CRLF line ends): Python reads them as LF, but other engines may print them",
      key: ACCIDENT_KEYS.carriageReturns,
      site: { copy, range: { start, end: start } },
      repair: "Save the file with LF line ends, and mark it `-text` in .gitattributes.",
    });
  }
  return faults;
}
