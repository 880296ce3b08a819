import type { Finding } from "../../checks/finding.ts";
import type { OwnAnswer } from "../../checks/golden/answers.ts";
import { checkGoldens, missingGolden } from "../../checks/golden/check.ts";
import { checkRecordedProfile } from "../../checks/golden/profile.ts";
import { checkFilePins, checkTemplatePins, provenanceFinding } from "../../checks/provenance/check.ts";
import type { Config } from "../../fleet/config/config.ts";
import type { StoredLock } from "../../fleet/lock/lock.ts";
import { quote } from "../../jinja/visible.ts";
import type { TemplateCopy } from "../../model/model.ts";
import type { Member } from "../member.ts";
import type { Analysis } from "../../checks/offline.ts";
import { lockMissing } from "../../checks/provenance/rules/lock-missing.ts";
import { revisionUnlocked } from "../../checks/provenance/rules/revision-unlocked.ts";
import { rendererChanged } from "../../checks/provenance/rules/renderer-changed.ts";
import { serverOf } from "../../servers/served-model.ts";
import { NO_SERVER } from "../../servers/names.ts";
import { serverChanged } from "../../checks/provenance/rules/server-changed.ts";
import { findingOf } from "../../checks/rule.ts";
import { goldenOrphaned } from "../../checks/golden/rules/golden-orphaned.ts";
import { pinnedSince } from "../../model/pinned-files.ts";
import { checkConfiguredStops, checkLockedTokens, tokensOf } from "../../checks/provenance/tokens.ts";
import { goldenMissing } from "../../checks/golden/rules/golden-missing.ts";
import { transformersChanged } from "../../checks/provenance/rules/transformers-changed.ts";
import { DEFAULT_TRANSFORMERS } from "../../chat/transformers.ts";
import { join, resolve } from "node:path";

/** How a model differs from its lock: everything that `record` would clear. */
export async function driftOf(
  config: Config,
  member: Member,
  answers: ReadonlyMap<string, OwnAnswer>,
  { profile, examples }: Analysis,
): Promise<Finding[]> {
  const { stored, subject, settings } = member;
  if (!stored) {
    const finding = provenanceFinding(lockMissing, "lock", "nothing is pinned or recorded yet", config.file);
    return [{ ...finding, repair: `Run \`chatgate record ${settings.name} --reason TEXT\`, and commit chatgate/.` }];
  }
  const recorded = { goldens: stored.goldens, oldTextOf: (copy: TemplateCopy) => replacedText(stored, copy) };
  const pins = pinDrift(config, member, stored);
  return [
    ...pins,
    ...putDownToServer(pins, await checkGoldens(subject, answers, recorded)),
    ...unrecordedIds(member),
    ...caseDrift(member, stored),
    ...putDownToServer(pins, checkRecordedProfile(stored.lock, profile, examples)),
  ];
}

/** Where only the server is another, the prompts and facts that moved are one problem with it. */
function putDownToServer([server, other]: readonly Finding[], findings: Finding[]): Finding[] {
  if (server?.rule !== serverChanged.id || other) return findings;
  const { message: cause, repair = serverChanged.repair } = server;
  return findings.map((each) =>
    each.since === 1 && each.rule !== goldenMissing.id ? { ...each, cause, repair } : each,
  );
}

/** A new override or `tool_use` template takes over requests from the default one. */
function replacedText({ lock, templateTexts }: StoredLock, { label, pin }: TemplateCopy): string | undefined {
  const labelled = (wanted: string) => lock.templates.find((each) => each.label === wanted);
  const old = labelled("override") ?? labelled(label) ?? labelled("default");
  return old && old.pin !== pin ? templateTexts.get(old.pin) : undefined;
}

export function pinDrift(config: Config, member: Member, { lock, templateTexts }: StoredLock): Finding[] {
  const { settings, renderer, lockFile } = member;
  const { files } = member.subject.model;
  const pinned = lock.templates.map(({ label, pin }) => ({ label, pin, text: templateTexts.get(pin) }));
  const pathOf = (name: string): string => {
    const folder = files.folders.findLast(({ prefix }) => name.startsWith(prefix));
    return folder && !folder.bare ? join(folder.path, name.slice(folder.prefix.length)) : files.path;
  };
  const changed = checkFilePins(lock.files, files.fileHashes, pathOf, pinnedSince);
  const findings = [
    ...checkTemplatePins(pinned, files.templates, lockFile),
    ...changed,
    ...(changed.length === 0 ? checkLockedTokens(lock, tokensOf(files), lockFile) : []),
    ...checkConfiguredStops(lock.configuredStopTokens, settings.stopTokens, config.file),
    ...checkFilePins(lock.renderer?.files ?? {}, renderer?.files ?? {}, (name) => resolve(config.directory, name)),
  ];
  if (files.hub && lock.hub?.source !== settings.source) {
    const message = `the source is now ${settings.source} at commit ${files.hub.commit.slice(0, 12)}, which is not locked`;
    findings.push(provenanceFinding(revisionUnlocked, "source", message, config.file));
  }
  const [recorded, chosen] = [lock, files].map(({ transformers = DEFAULT_TRANSFORMERS }) => transformers);
  if (recorded !== chosen) {
    const message = `the lock was recorded for transformers ${recorded}, and the release is now ${chosen}`;
    findings.push(provenanceFinding(transformersChanged, "transformers", message, config.file));
  }
  const server = serverOf(member.subject.model)?.name;
  if (lock.server !== server) {
    const message = `the lock was recorded for ${lock.server ?? NO_SERVER}, and the server is now ${server ?? NO_SERVER}`;
    // `record` goes by the config, and this run may have been given --as.
    const repair = `If this is meant, see that the config has \`server: ${server ?? NO_SERVER}\`, and accept it with \`chatgate record --reason TEXT\`.`;
    findings.push({ ...provenanceFinding(serverChanged, "server", message, config.file), cause: message, repair });
  }
  if (lock.renderer?.version !== renderer?.version) {
    const [was, is] = [lock.renderer, renderer].map((pin) => (pin?.version ? quote(pin.version) : "unset"));
    const message = `the renderer's version was ${was}, and is now ${is}`;
    findings.push(provenanceFinding(rendererChanged, "renderer", message, config.file));
  }
  return findings;
}

function unrecordedIds({ subject, lockFile }: Member): Finding[] {
  const { available, since } = subject.model.files.tokenizer;
  if (available || since === undefined) return [];
  const message = "the model's ids can now be computed from its files";
  return [findingOf(goldenMissing, { where: "ids", key: "", message, since, place: { file: lockFile } })];
}

function caseDrift({ subject, lockFile }: Member, { lock, goldens, strays }: StoredLock): Finding[] {
  const current = new Set(subject.cases.map(({ name }) => name));
  const gone = [...lock.cases, ...strays.map((name) => ({ name, kind: "user" }))].filter(
    ({ name }) => !current.has(name),
  );
  const place = { file: lockFile };
  const orphaned = { key: "", place, message: "the golden has no case", cause: "a golden has no case" };
  return gone.map(({ name, kind }) =>
    kind === "user" || goldens.has(name)
      ? findingOf(goldenOrphaned, { ...orphaned, where: name })
      : missingGolden(name, { place }),
  );
}
