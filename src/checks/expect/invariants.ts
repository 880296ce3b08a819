import { attempt, type Refusal } from "../../chat/attempt.ts";
import { quote } from "../../jinja/visible.ts";
import type { LoadedModel } from "../../model/loaded-model.ts";
import { clockOf } from "../../conversation/clock.ts";
import type { Finding, Outcome } from "../finding.ts";
import type { Case, Invariants } from "../../conversation/case.ts";
import type { Subject } from "../../probe/subject.ts";
import { findingOf, type Rule } from "../rule.ts";
import { refusalExpected } from "./rules/refusal-expected.ts";
import { blamed } from "../../probe/blame.ts";
import { caseRefused } from "./rules/case-refused.ts";
import { wrongEnding } from "./rules/ends-with.ts";
import { textMissing } from "./rules/contains.ts";
import { textPresent } from "./rules/excludes.ts";
import { expectationUnchecked } from "./rules/expectation-unchecked.ts";
import { wrongLastIds } from "./rules/ids-end-with.ts";
import { withObjectArguments } from "../../conversation/messages.ts";
import { withServerDefault } from "../../servers/client.ts";
import { attributed } from "../attribution.ts";
import { UnservedBody } from "../../servers/body.ts";

/** A demand that the prompt does not meet. `offset` is where in the prompt to look. */
type Breach = Pick<Finding, "message" | "key" | "cause" | "place"> & { readonly rule: Rule; readonly offset?: number };

/** Holds the user's own cases to what their files demand. */
export async function checkInvariants({ model, cases }: Subject): Promise<Outcome> {
  const own = cases.filter(({ kind }) => kind === "user");
  const findings = await Promise.all(own.map((each) => checkAndAttribute(model, each)));
  return { findings: findings.flat(), skipped: [] };
}

async function checkAndAttribute(model: LoadedModel, each: Case): Promise<Finding[]> {
  const recurs = async ({ rule, key }: Finding): Promise<boolean> => {
    const direct = await checkCase(model.unserved, {
      ...each,
      request: withObjectArguments(withServerDefault(each.request)),
    });
    return direct.some((other) => other.rule === rule && other.key === key);
  };
  const findings = await checkCase(model, each);
  // The request stays as the user wrote it.
  return Promise.all(
    findings.map(async (finding) => ({
      ...(await attributed(finding, model, () => recurs(finding))),
      request: each.request,
    })),
  );
}

async function checkCase(model: LoadedModel, each: Case): Promise<Finding[]> {
  const reported = ({ rule, ...breach }: Omit<Breach, "offset">): Finding =>
    findingOf(rule, {
      where: each.name,
      request: each.request,
      ...(each.file !== undefined && { place: { file: each.file } }),
      ...breach,
    });

  const rendered = attempt(() => model.render(each.request, { now: clockOf(each) }));
  if ("refusal" in rendered) return each.expectsRefusal ? [] : [reported(refused(model, each, rendered.refusal))];
  if (each.expectsRefusal) {
    return [reported({ rule: refusalExpected, message: "the case expects a refusal, but the template renders it" })];
  }

  const text = rendered.value;
  const invariants = each.invariants ?? {};
  const breaches = [...textBreaches(text, invariants), ...(await idBreaches(model, text, invariants))];
  return breaches.map(({ offset, ...breach }) => {
    const place = offset === undefined ? undefined : blamed(model, each, offset);
    return reported({ ...breach, ...(place && { place }) });
  });
}

function refused(model: LoadedModel, each: Case, refusal: Refusal): Breach {
  const place = blamed(model, each, 0);
  const message =
    refusal instanceof UnservedBody ? refusal.message : `the template refuses the conversation: ${refusal.message}`;
  return {
    rule: caseRefused,
    message,
    cause: message,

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
    yield { rule: wrongEnding, message, offset: text.length };
  }
  for (const { text: part, times: wanted } of contains) {
    const found = occurrences(text, part);
    if (wanted === undefined ? found.length > 0 : found.length === wanted) continue;
    const demand = `the prompt should contain ${quote(part)}${wanted === undefined ? "" : ` exactly ${times(wanted)}`}`;
    const outcome = found.length === 0 ? "does not" : `contains it ${times(found.length)}`;
    const surplus = found[wanted ?? 0];
    yield {
      rule: textMissing,
      key: part,
      message: `${demand}, but ${outcome}`,
      ...(surplus !== undefined && { offset: surplus }),
    };
  }
  for (const part of excludes) {
    const found = occurrences(text, part);
    if (found[0] === undefined) continue;
    const message = `the prompt should not contain ${quote(part)}, but contains it ${times(found.length)}`;
    yield { rule: textPresent, key: part, message, offset: found[0] };
  }
}

async function idBreaches(model: LoadedModel, text: string, { idsEndWith }: Invariants): Promise<Breach[]> {
  if (idsEndWith === undefined) return [];
  const access = model.files.tokenizer;
  if (!access.available) {
    return [{ rule: expectationUnchecked, message: `the ids that end the prompt cannot be checked: ${access.reason}` }];
  }
  const tokens = await access.tokenizer.tokenize(text);
  const last = tokens.slice(Math.max(0, tokens.length - idsEndWith.length));
  if (idsEndWith.every((id, index) => last[index]?.id === id)) return [];
  const got = `[${last.map(({ id }) => id).join(", ")}] (${last.map(({ piece }) => quote(piece)).join(" ")})`;
  const message = `the ids should end with [${idsEndWith.join(", ")}], but end with ${got}`;
  return [{ rule: wrongLastIds, message, offset: text.length }];
}
