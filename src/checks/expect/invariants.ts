import { attempt, type Refusal } from "../../chat/attempt.ts";
import { spanAt } from "../../conversation/paths.ts";
import { TemplateError } from "../../jinja/errors.ts";
import { quote } from "../../jinja/visible.ts";
import type { LoadedModel } from "../../model/loaded-model.ts";
import { clockOf } from "../../conversation/clock.ts";
import { placeOf } from "../../probe/place.ts";
import type { Finding, Outcome } from "../finding.ts";
import type { Case, Invariants } from "../../conversation/case.ts";
import type { Subject } from "../../probe/subject.ts";

/** A demand that the prompt does not meet. `offset` is where in the prompt to look. */
type Breach = Pick<Finding, "rule" | "message" | "key" | "repair" | "cause" | "place"> & { readonly offset?: number };

/** Holds the user's own cases to what their files demand. */
export async function checkInvariants({ model, cases }: Subject): Promise<Outcome> {
  const own = cases.filter(({ kind }) => kind === "user");
  const findings = await Promise.all(own.map((each) => checkCase(model, each)));
  return { findings: findings.flat(), skipped: [] };
}

async function checkCase(model: LoadedModel, each: Case): Promise<Finding[]> {
  const findingOf = (breach: Omit<Breach, "offset">): Finding => ({
    check: "expect",
    severity: "high",
    where: each.name,
    request: each.request,
    ...(each.file !== undefined && { place: { file: each.file } }),
    ...breach,
  });

  const traced = attempt(() => model.trace(each.request, { now: clockOf(each) }));
  if ("refusal" in traced) return each.expectsRefusal ? [] : [findingOf(refused(model, each, traced.refusal))];
  if (each.expectsRefusal) {
    return [
      findingOf({ rule: "refusal-expected", message: "the case expects a refusal, but the template renders it" }),
    ];
  }

  const { text, spans } = traced.value;
  const invariants = each.invariants ?? {};
  const breaches = [...textBreaches(text, invariants), ...(await idBreaches(model, text, invariants))];
  return breaches.map(({ offset, ...breach }) => {
    const site = offset === undefined ? undefined : spanAt(spans, offset)?.site;
    return findingOf({ ...breach, ...(site && { place: placeOf(model.select(each.request), site) }) });
  });
}

function refused(model: LoadedModel, { request }: Case, refusal: Refusal): Breach {
  const place = refusal instanceof TemplateError && placeOf(model.select(request), refusal.range);
  const message = `the template refuses the conversation: ${refusal.message}`;
  return {
    rule: "case-refused",
    message,
    cause: message,
    repair: "Correct the template or the case, or say in the case file that it expects a refusal.",
    ...(place && { place }),
  };
}

/** Offsets of the occurrences that do not overlap, as Python's `str.count` finds them. */
function occurrences(text: string, part: string): number[] {
  const offsets: number[] = [];
  const step = Math.max(1, part.length);
  for (let at = text.indexOf(part); at !== -1 && at < text.length; at = text.indexOf(part, at + step)) offsets.push(at);
  return offsets;
}

const times = (count: number): string => (count === 1 ? "once" : `${count} times`);

function* textBreaches(text: string, { endsWith, contains = [], excludes = [] }: Invariants): Generator<Breach> {
  if (endsWith !== undefined && !text.endsWith(endsWith)) {
    const ending = Array.from(text.slice(-2 * endsWith.length - 40))
      .slice(-endsWith.length - 8)
      .join("");
    const message = `the prompt should end with ${quote(endsWith, endsWith.length)}, but ends with ${quote(ending, ending.length)}`;
    yield { rule: "ends-with", message, offset: text.length };
  }
  for (const { text: part, times: wanted } of contains) {
    const found = occurrences(text, part);
    if (wanted === undefined ? found.length > 0 : found.length === wanted) continue;
    const demand = `the prompt should contain ${quote(part)}${wanted === undefined ? "" : ` exactly ${times(wanted)}`}`;
    const outcome = found.length === 0 ? "does not" : `contains it ${times(found.length)}`;
    const surplus = found[wanted ?? 0];
    yield {
      rule: "contains",
      key: part,
      message: `${demand}, but ${outcome}`,
      ...(surplus !== undefined && { offset: surplus }),
    };
  }
  for (const part of excludes) {
    const found = occurrences(text, part);
    if (found[0] === undefined) continue;
    const message = `the prompt should not contain ${quote(part)}, but contains it ${times(found.length)}`;
    yield { rule: "excludes", key: part, message, offset: found[0] };
  }
}

async function idBreaches(model: LoadedModel, text: string, { idsEndWith }: Invariants): Promise<Breach[]> {
  if (idsEndWith === undefined) return [];
  const access = model.files.tokenizer;
  if (!access.available) {
    return [
      { rule: "expectation-unchecked", message: `the ids that end the prompt cannot be checked: ${access.reason}` },
    ];
  }
  const tokens = await access.tokenizer.tokenize(text);
  const last = tokens.slice(Math.max(0, tokens.length - idsEndWith.length));
  if (idsEndWith.every((id, index) => last[index]?.id === id)) return [];
  const got = `[${last.map(({ id }) => id).join(", ")}] (${last.map(({ piece }) => quote(piece)).join(" ")})`;
  const message = `the ids should end with [${idsEndWith.join(", ")}], but end with ${got}`;
  return [{ rule: "ids-end-with", message, offset: text.length }];
}
