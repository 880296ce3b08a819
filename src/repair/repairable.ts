// Which findings `fix` has a repair for. Only running it tells whether the proof accepts that.
import { unlessRefused } from "../chat/attempt.ts";
import type { Finding } from "../checks/finding.ts";
import { normalizeNewlines } from "../jinja/position.ts";
import { parse } from "../jinja/syntax/parser.ts";
import type { TemplateCopy } from "../model/model.ts";
import { rangeOfPlace } from "../probe/place.ts";
import { SourceIndex } from "../probe/source.ts";
import { COPY_REPAIRS } from "./files/copies.ts";
import { isFor } from "./files/file-repair.ts";
import { HEADER_REPAIRS } from "./files/header.ts";
import type { FixPurpose, Repair } from "./repair.ts";
import { FILE_REPAIRS, REPAIRS } from "./repairs.ts";
import { isAmong } from "./samples.ts";
import { lacksToolSyntax } from "./tool-syntax.ts";

const sources = new WeakMap<TemplateCopy, SourceIndex | undefined>();

function sourceOf(copy: TemplateCopy): SourceIndex | undefined {
  const source = normalizeNewlines(copy.text);
  if (!sources.has(copy))
    sources.set(
      copy,
      unlessRefused(() => new SourceIndex({ source, body: parse(source) })),
    );
  return sources.get(copy);
}

/** The purpose to ask `fix` for. `copy` is the template that the finding is in. */
export function purposeThatRepairs(finding: Finding, copy: TemplateCopy | undefined): FixPurpose | undefined {
  const { check, rule, request, place } = finding;
  if (check !== "contract" && check !== "portability") return undefined;
  const isGguf = /\.gguf$/i.test(place?.file ?? "");
  if ([...(isGguf ? HEADER_REPAIRS : FILE_REPAIRS), ...COPY_REPAIRS].some((each) => isFor(each, finding)))
    return "chat";
  const repairs = REPAIRS.filter(({ rules }) => rules.includes(rule));
  const source = repairs.length > 0 && copy?.role === "loaded" ? sourceOf(copy) : undefined;
  if (!source || !place || lacksToolSyntax(finding, source)) return undefined;
  const takes = ({ takes: test, shownBy }: Repair): boolean =>
    test
      ? test(finding, source, rangeOfPlace(source.text, place))
      : typeof shownBy === "function" || isAmong(shownBy, request);
  return repairs.find(takes)?.purpose;
}
