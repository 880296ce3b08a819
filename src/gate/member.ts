import type { Session } from "../checks/contract/sessions.ts";
import type { ChatRequest } from "../chat/request.ts";
import { BUILT_IN_CASES } from "../conversation/built-in-cases.ts";
import type { Case } from "../conversation/case.ts";
import type { Subject } from "../probe/subject.ts";
import { casesFor, readUserCases, type UserCase } from "../fleet/cases.ts";
import { loadConfig, type Config } from "../fleet/config/config.ts";
import type { ModelSettings } from "../fleet/config/model-settings.ts";
import { LOCK_FILE } from "../fleet/lock/layout.ts";
import type { Lock, StoredLock } from "../fleet/lock/lock.ts";
import { currentLockFolder, readLock } from "../fleet/lock/read.ts";
import { folded } from "../fleet/names.ts";
import { rendererPin, type RendererPin } from "../fleet/renderer-pin.ts";
import { readingFor, readSession, type Recipient } from "../fleet/requests/read.ts";
import { bareFiles } from "../model/bare.ts";
import { LoadedModel } from "../model/loaded-model.ts";
import { openModel, type OpenOptions } from "../model/open.ts";
import { downloadProgress, type FleetOptions, type Progress } from "./options.ts";
import { behind, chosenServer, type ServerOptions } from "../servers/serve.ts";
import { deployedCase } from "../probe/served.ts";
import { withServerDefault } from "../servers/client.ts";
import { EDITION } from "../edition.ts";
import { chosenTransformers } from "../chat/transformers.ts";
import { serverOf } from "../servers/served-model.ts";
import { join } from "node:path";

export interface Fleet {
  readonly config: Config;
  readonly userCases: readonly UserCase[];
  readonly progress: Progress | undefined;
}

/** A model of the fleet, with everything read that the gate needs. */
export interface Member {
  readonly settings: ModelSettings;
  readonly subject: Subject;
  /** Absent until the model is first recorded. */
  readonly stored: StoredLock | undefined;
  readonly lockFile: string;
  readonly renderer: RendererPin | undefined;
  readonly sessions: readonly Session[];
}

export async function openFleet({ config: file, progress }: FleetOptions): Promise<Fleet> {
  const config = await loadConfig(file);
  return { config, userCases: await readUserCases(config), progress };
}

/** A server or a release of transformers that is chosen for one run replaces the config's. */
export function withServer(settings: ModelSettings, options: ServerOptions): ModelSettings {
  return {
    ...settings,
    server: chosenServer(options) ?? settings.server,
    transformers: chosenTransformers(options) ?? settings.transformers,
  };
}

/** A Hub model stays on its locked commit unless `update` is set or its source was edited. */
export async function openMember(
  fleet: Fleet,
  settings: ModelSettings,
  { update, recording }: { update?: boolean | undefined; recording?: boolean } = {},
): Promise<Member> {
  const { config } = fleet;
  const stored = readLock(config.folder, settings.name);
  const edition = recording || update ? EDITION : (stored?.lock.edition ?? EDITION);
  const loading = { cache: true, progress: downloadProgress(fleet.progress), edition };
  const model = await openConfigured(config, settings, update ? undefined : stored?.lock, loading);
  const reading = { served: serverOf(model) !== undefined, edition };
  const sessions = settings.sessions.map(async (file) => {
    const { requests, ...rest } = await readSession(file, reading);
    return {
      file,
      ...rest,
      requests: requests.map((request) => model.deployed(withServerDefault(request), settings.variables)),
    };
  });
  return {
    settings,
    subject: {
      model,
      cases: casesOf(fleet, settings, stored, reading).map((each) => deployedCase(model, settings.variables, each)),
      variables: settings.variables,
    },
    stored,
    lockFile: join(currentLockFolder(config.folder, settings.name), LOCK_FILE),
    sessions: await Promise.all(sessions),
    renderer: settings.renderer && (await rendererPin(settings.renderer, config.directory)),
  };
}

export async function openConfigured(
  { file, directory }: Config,
  settings: ModelSettings,
  lock: Lock | undefined,
  options: OpenOptions,
): Promise<LoadedModel> {
  const { template, tokenizer, transformers } = settings;
  const source = settings.source ?? tokenizer ?? template;
  if (source === undefined) {
    const access = { available: false, absent: true, reason: "the model has no tokenizer" } as const;
    return new LoadedModel({ ...bareFiles("", { file, specialTokens: {} }), templates: [], tokenizer: access });
  }
  const locked = lock?.hub?.source === source ? { revision: lock.hub.commit, edition: lock.edition } : {};
  const model = await openModel(source, { ...locked, ...options, directory, template, tokenizer, transformers });
  // The user's own renderer leaves a server nothing to do.
  return settings.renderer && model.files.templates.length === 0 ? model : behind(model, settings.server);
}

function casesOf(fleet: Fleet, { name }: ModelSettings, stored: StoredLock | undefined, reading: Recipient): Case[] {
  const own = casesFor(name, fleet.userCases).map(({ converted, ...each }) => ({
    ...each,
    request: readingFor({ written: each.request, converted }, reading) as ChatRequest,
  }));
  // Generated cases, and built-in ones of a newer release, live only in the lock.
  const locked = (stored?.lock.cases ?? []).flatMap(({ name: lockedName, kind }): Case[] => {
    const golden = stored?.goldens.get(lockedName);
    const kept = golden && kind !== "user" && !BUILT_IN_CASES.some((each) => each.name === lockedName);
    return kept ? [{ name: lockedName, kind, request: golden.request, now: golden.now }] : [];
  });
  const replaced = new Set(own.map((each) => folded(each.name)));
  const ours = [...BUILT_IN_CASES, ...locked].filter((each) => !replaced.has(folded(each.name)));
  return [...ours, ...own];
}

export function withCases(member: Member, cases: readonly Case[]): Member {
  return { ...member, subject: { ...member.subject, cases } };
}

/** Its prompts come from the user's own code, so there is no Jinja to render or audit. */
export function isTemplateless({ settings, subject }: Member): boolean {
  return settings.renderer !== undefined && subject.model.files.templates.length === 0;
}
