import type { Golden } from "../../checks/golden/golden.ts";
import type { Profile } from "../../probe/subject.ts";
import { LOCK_VERSION, type Lock, type LockFolder } from "../../fleet/lock/lock.ts";
import { normalizeNewlines } from "../../jinja/position.ts";
import type { Member } from "../member.ts";
import { sameGolden } from "./goldens.ts";
import { serverOf } from "../../servers/served-model.ts";
import { EDITION } from "../../edition.ts";
import { tokensOf } from "../../checks/provenance/tokens.ts";
import { DEFAULT_TRANSFORMERS } from "../../chat/transformers.ts";

/** A model's lock as it would be today. Reviews and known warnings are still the stored ones. */
export function snapshotOf(
  member: Member,
  goldens: ReadonlyMap<string, Golden>,
  profile: Profile,
  reason: string,
): LockFolder {
  const { stored, subject, renderer } = member;
  const { files } = subject.model;
  const reasonFor = (name: string): string => {
    const [before, after] = [stored?.goldens.get(name), goldens.get(name)];
    const kept = before && after && sameGolden(before, after);
    return (kept ? stored?.lock.cases.find((each) => each.name === name)?.reason : undefined) ?? reason;
  };
  const pins = {
    templates: files.templates.map(({ label, name, role, pin }) => ({ label, name, role, pin })),
    files: files.fileHashes,
  };
  const lock: Lock = {
    version: LOCK_VERSION,
    edition: EDITION,
    reason,
    hub: hubOf(member, pins),
    server: serverOf(subject.model)?.name,
    transformers: files.transformers === DEFAULT_TRANSFORMERS ? undefined : files.transformers,
    ...pins,
    renderer,
    ...tokensOf(files),
    configuredStopTokens: member.settings.stopTokens,
    profile,
    cases: subject.cases.map(({ name, kind }) => ({ name, kind, reason: reasonFor(name) })),
    warnings: stored?.lock.warnings ?? [],
    reviews: stored?.lock.reviews ?? [],
  };
  return { lock, goldens, templateTexts: withCurrentTexts(member) };
}

export function withCurrentTexts({ stored, subject }: Member): Map<string, string> {
  const current = subject.model.files.templates.map(({ pin, text }) => [pin, normalizeNewlines(text)] as const);
  return new Map([...(stored?.templateTexts ?? []), ...current]);
}

function hubOf({ subject, settings, stored }: Member, pins: Pick<Lock, "templates" | "files">): Lock["hub"] {
  const { hub } = subject.model.files;
  if (hub) return { source: settings.source ?? "", ...hub };
  if (!stored || stored.lock.hub?.source !== settings.source) return undefined;
  // Files copied from the Hub are that commit's only while nobody edits them.
  const shipped = ({ templates, files }: typeof pins): string =>
    JSON.stringify([templates.filter(({ role }) => role !== "override"), files]);
  return shipped(stored.lock) === shipped(pins) ? stored.lock.hub : undefined;
}
