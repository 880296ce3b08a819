// Two templates may write the same prompt, and train a model on different parts of it.
import { clockOf } from "../../conversation/clock.ts";
import type { Case } from "../../conversation/case.ts";
import type { Trace } from "../../jinja/trace.ts";
import { quote } from "../../jinja/visible.ts";
import { assistantMask } from "../../model/mask.ts";
import type { LoadedModel } from "../../model/loaded-model.ts";
import { printedAt } from "../../probe/blame.ts";
import { placeOf } from "../../probe/place.ts";
import type { Change, DifferenceGroup } from "../diff-report.ts";
import { awaitChange, mapChange, SIDES } from "./change.ts";
import type { Side } from "./sides.ts";
import { deployedCase } from "../../probe/served.ts";
import { maskedRanges } from "../../probe/mask.ts";
import { relativePath } from "../../fleet/files.ts";

const LONGEST_QUOTE = 60;

interface MaskDifference {
  readonly cause: Omit<DifferenceGroup, "differences">;
  readonly message: string;
}

/** For a conversation that both sides render as the same text and ids. */
export async function maskDifference(sides: Change<Side>, conversation: Case): Promise<MaskDifference | undefined> {
  const templates = SIDES.flatMap((side) => sides[side].model.files.templates);
  if (!templates.some(({ text }) => text.includes("endgeneration"))) return undefined;
  const conversations = mapChange(sides, ({ model, variables }) => deployedCase(model, variables, conversation));
  const copies = mapChange(sides, ({ model }, side) => model.select(conversations[side].request));
  if (copies.old.pin === copies.new.pin) return undefined;
  const traces = mapChange(sides, ({ model }, side) =>
    model.trace(conversations[side].request, { now: clockOf(conversations[side]) }),
  );
  const tokenizer = sides.old.model.tokenizer && sides.new.model.tokenizer;
  const masks = await awaitChange(mapChange(traces, (trace) => maskOf(trace, tokenizer)));
  const start = masks.new.findIndex((masked, index) => masked !== masks.old[index]);
  if (start === -1) return undefined;

  const isGained = masks.new[start];
  const length = masks.new
    .slice(start)
    .findIndex((masked, index) => masked !== isGained || masks.old[start + index] === masked);
  const { text } = traces.new;
  const piece = quote(text.slice(start, length === -1 ? undefined : start + length), LONGEST_QUOTE);
  const { copy, range } = printedAt({ copy: copies.new, trace: traces.new }, start);
  const { line = 1 } = placeOf(copy, range);
  return {
    cause: {
      cause: `the same text has another assistant mask, from line ${line} of the ${copy.label} template`,
      template: copy.label,
      file: relativePath(copy.file),
      ...(copy.embedded && { embedded: true }),
      line,
    },
    message: `the mask ${isGained ? "now covers" : "no longer covers"} ${piece}, at character ${start}`,
  };
}

/** For each UTF-16 unit of the prompt. With a tokenizer it goes by whole tokens, as training does. */
async function maskOf(trace: Trace, tokenizer: LoadedModel["tokenizer"]): Promise<boolean[]> {
  const tokens = await tokenizer?.tokenize(trace.text);
  const flags = tokens && assistantMask(trace, tokens);
  const ranges = tokens ? tokens.filter((_, index) => flags?.[index] === 1) : maskedRanges(trace);
  const mask = Array.from({ length: trace.text.length }, () => false);
  for (const { start, end } of ranges) mask.fill(true, start, end);
  return mask;
}
