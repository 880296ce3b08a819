// Turns what the rules saw on each conversation into findings, and decides which of them block.
import type { ContractRule, Fault, NamedProbe } from "./rule.ts";
import type { Purpose } from "../../conversation/purposes.ts";
import { append } from "../../jinja/multimap.ts";
import type { Finding } from "../finding.ts";
import { findingOf } from "../rule.ts";
import { placeOfSite } from "../../probe/blame.ts";

export interface SeenFault {
  readonly rule: ContractRule;
  readonly fault: Fault;
  readonly sample?: NamedProbe;
  /** The purpose whose conversations show this cause. */
  readonly purpose?: Purpose | undefined;
}

const PURPOSES_SINCE = 2;

const isOwn = ({ fault, sample }: SeenFault): boolean => sample?.own === true && !fault.harmless;

function purposeOf({ fault, sample }: SeenFault): Purpose | undefined {
  return fault.harmless || fault.ownOnly || fault.mayBeMeant ? undefined : (fault.purpose ?? sample?.purpose);
}

/** The seenFault that affects the whole model, or else those on the user's cases, on a purpose's, or the first. */
export function oneOfEachCause(seen: readonly SeenFault[]): SeenFault[] {
  const byCause = new Map<string, SeenFault[]>();
  for (const seenFault of seen) {
    const { site, key } = seenFault.fault;
    append(byCause, JSON.stringify([seenFault.rule.id, key, "copy" in site ? site.copy.label : site.file]), seenFault);
  }
  return [...byCause.values()].flatMap((same) => {
    const whole = same.filter(({ fault }) => fault.blocks).slice(0, 1);
    const required = same.filter(purposeOf).slice(0, 1);
    const first = same.filter(({ fault }) => !fault.ownOnly).slice(0, 1);
    const shown = [whole, same.filter(isOwn), required].find(({ length }) => length > 0) ?? first;
    return shown.map((seenFault) => ({ ...seenFault, purpose: required[0] && purposeOf(required[0]) }));
  });
}

/** `chosen` are the purposes that the user named. */
export function contractFinding(seenFault: SeenFault, served: boolean, chosen: readonly Purpose[]): Finding {
  const { rule, fault, sample, purpose } = seenFault;
  const { site, message, key, diff, about } = fault;
  const request = fault.request ?? sample?.request;
  const baseSeverity = fault.severity ?? rule.severity;
  const blocksAnyway = fault.blocks === true || isOwn(seenFault);
  const note = !served || !(blocksAnyway || purpose);
  let since = fault.since ?? rule.since;
  // No upgrade names a purpose, so what the user asks for blocks on any lock.
  if (purpose && chosen.includes(purpose)) since = since > PURPOSES_SINCE ? since : 1;
  else if (!blocksAnyway && since < PURPOSES_SINCE) since = PURPOSES_SINCE;
  const place = placeOfSite(site);
  return findingOf(rule, {
    severity: note ? "low" : purpose ? "high" : baseSeverity,
    baseSeverity,
    where: (sample?.own ? sample.name : undefined) ?? ("copy" in site ? site.copy.label : "model"),
    message,
    key,
    note,
    since,
    place,
    repair: fault.repair ?? (place.line === undefined || note ? rule.repair : `Line ${place.line}: ${rule.repair}`),
    ...(rule.fatal && { fatal: true }),
    ...(purpose && !note && { purpose }),
    ...(about && { about }),
    ...(request && { request }),
    ...(diff !== undefined && { diff }),
    ...(isOwn(seenFault) && { cause: fault.cause ?? message }),
  });
}
