import { ChatgateError } from "../../chat/errors.ts";
import type { Golden } from "../../checks/golden/golden.ts";
import type { Case } from "../../conversation/case.ts";
import { casesFor } from "../../fleet/cases.ts";
import { findConfig, modelNamed } from "../../fleet/config/config.ts";
import { templateFiles } from "../../fleet/lock/layout.ts";
import { shownPath } from "../../fleet/files.ts";
import type { JsonObject } from "../../jinja/json.ts";
import { LoadedModel } from "../../model/loaded-model.ts";
import type { ModelFiles, TokenizerAccess } from "../../model/model.ts";
import { openModel } from "../../model/open.ts";
import { templateCopy } from "../../model/template-copy.ts";
import type { Change } from "../diff-report.ts";
import { openFleet, openMember, type Fleet, type Member } from "../member.ts";
import { downloadProgress, type FleetOptions } from "../options.ts";
import { NO_SERVER, type ServerChoice } from "../../servers/names.ts";
import { behind, chosenServer, type ServerOptions } from "../../servers/serve.ts";
import { pinnedIn, pinnedSince } from "../../model/pinned-files.ts";
import { mapChange, otherThan } from "./change.ts";
import { chosenTransformers, type TransformersOptions, type TransformersVersion } from "../../chat/transformers.ts";
import { readLock } from "../../fleet/lock/read.ts";
import { existsSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";

const LOCK_PREFIX = "lock:";

/** One of the two things compared. */
export interface Side {
  readonly name: string;
  readonly model: LoadedModel;
  /** The user's cases, and those generated for its lock. */
  readonly cases: readonly Case[];
  /** Undefined for a source, which has no config. */
  readonly variables: JsonObject | undefined;
  /** Undefined for a source, unless one was chosen. */
  readonly server: ServerChoice | undefined;
  /** A lock whose tokenizer is gone still knows its own prompts' ids. */
  readonly goldens?: readonly Golden[];
}

export interface ServedSide extends Side {
  readonly variables: JsonObject;
}

/** The fleet, where there is one: two sources can be compared without it. */
export async function optionalFleet(options: FleetOptions): Promise<Fleet | undefined> {
  return (options.config ?? findConfig()) === undefined ? undefined : openFleet(options);
}

export function sharedCases(fleet: Fleet | undefined): Case[] {
  return fleet?.userCases.filter(({ models }) => models === undefined) ?? [];
}

export async function openSides(names: Change<string>, options: FleetOptions & ServerOptions): Promise<Change<Side>> {
  const locked = [names.old, names.new].some((name) => name.startsWith(LOCK_PREFIX));
  const fleet = await (locked ? openFleet(options) : optionalFleet(options));
  const server = chosenServer(options);
  const releases = mapChange(names, (name) => chosenTransformers(options) ?? releaseOf(name, fleet));
  const open = async (which: keyof Change<string>): Promise<Side> => {
    const isSource = !fleet || !meansMember(names[which], fleet);
    const transformers = releases[which] ?? (isSource ? releases[otherThan(which)] : undefined);
    const side = await openSide(names[which], fleet, { ...options, transformers });
    return { ...side, server: server ?? side.server };
  };
  return { old: await open("old"), new: await open("new") };
}

/** The release of transformers that a model of the fleet is configured for, or that its lock was recorded for. */
function releaseOf(name: string, fleet: Fleet | undefined): TransformersVersion | undefined {
  const settings = fleet?.config.models.find((model) => [model.name, LOCK_PREFIX + model.name].includes(name));
  if (!fleet || !settings) return undefined;
  return name === settings.name
    ? settings.transformers
    : readLock(fleet.config.folder, settings.name)?.lock.transformers;
}

async function openSide(
  name: string,
  fleet: Fleet | undefined,
  { progress, transformers }: FleetOptions & TransformersOptions,
): Promise<Side> {
  if (/^https?:/i.test(name))
    throw new ChatgateError("a server's address is not a source; compare two servers with --live");
  if (!fleet || !meansMember(name, fleet)) {
    const model = await openModel(name, { cache: true, transformers, progress: downloadProgress(progress) });
    return { name, model, cases: sharedCases(fleet), variables: undefined, server: undefined };
  }
  const locked = name.startsWith(LOCK_PREFIX);
  const settings = modelNamed(fleet.config, locked ? name.slice(LOCK_PREFIX.length) : name);
  const member = await openMember(fleet, { ...settings, server: undefined, transformers });
  const { model, variables } = member.subject;
  const generated = member.subject.cases.filter(({ kind }) => kind === "generated");
  const server = settings.server ?? NO_SERVER;
  const side = {
    name,
    model,
    variables,
    server,
    cases: [...casesFor(member.settings.name, fleet.userCases), ...generated],
  };
  return locked ? { ...side, ...asLocked(member) } : side;
}

/** A bare word that names no file is taken for a mistyped model, so that the nearest one is suggested. */
function meansMember(name: string, { config: { models } }: Fleet): boolean {
  if (name.startsWith(LOCK_PREFIX) || models.some((model) => model.name === name)) return true;
  return models.length > 0 && !/[/\\:]|\.(jinja|json|gguf)$/i.test(name) && !existsSync(name);
}

export function asLocked({ settings, subject, stored }: Member): Omit<Side, "name" | "cases"> {
  if (!stored) throw new ChatgateError(`${settings.name} has no lock; make one with \`chatgate record --reason TEXT\``);
  const { lock, path, templateTexts, goldens } = stored;
  const templates = lock.templates.map((pinned, index) => {
    const file = `${path}/${templateFiles(lock)[index]?.file}`;
    const text = templateTexts.get(pinned.pin);
    if (text === undefined) throw new ChatgateError(`${shownPath(file)} is missing; restore it from git`);
    return { ...templateCopy({ ...pinned, file, embedded: false, text }), pin: pinned.pin };
  });
  const today = subject.model.files;
  const gone: TokenizerAccess = {
    available: false,
    absent: true,
    reason: "the files that it was recorded with have changed, so it has only its goldens' ids",
  };
  const isUnchanged = isDeepStrictEqual(lock.files, pinnedIn(lock.edition, today.fileHashes));
  const files: ModelFiles = {
    ...today,
    templates,
    specialTokens: lock.specialTokens,
    // An older lock says nothing of the files that it did not pin.
    fileHashes: {
      ...Object.fromEntries(Object.entries(today.fileHashes).filter(([name]) => pinnedSince(name) > lock.edition)),
      ...lock.files,
    },
    stopLists: [{ file: "lock.json", effective: true, tokens: lock.stopTokens }],
    declaresAddBos: isUnchanged ? today.declaresAddBos : undefined,
    addsBos: isUnchanged ? today.addsBos : undefined,
    header: isUnchanged ? today.header : undefined,
    addsEos: isUnchanged ? today.addsEos : undefined,
    tokenizer: isUnchanged ? today.tokenizer : gone,
  };
  // This case sets no variable of its own, so those of its golden are the config's of that day.
  const plain = lock.cases.some(({ name, kind }) => name === "plain" && kind === "built-in") && goldens.get("plain");
  const variables = plain ? (plain.request.chat_template_kwargs ?? {}) : subject.variables;
  return { model: new LoadedModel(files), variables, server: lock.server ?? NO_SERVER, goldens: [...goldens.values()] };
}

/**
 * What one side leaves open, it takes from the other: a source is served with the fleet's server and variables, and a bare
 * template stands in for the other side's own, with its special tokens and its tokenizer.
 */
export async function completed(side: Side, other: Side): Promise<ServedSide> {
  const { templates, placeholderTokens } = side.model.files;
  const borrows = placeholderTokens && !other.model.files.placeholderTokens;
  const model = borrows ? new LoadedModel({ ...other.model.files, templates }) : side.model;
  return {
    ...side,
    model: await behind(model, side.server ?? other.server),
    variables: side.variables ?? other.variables ?? {},
  };
}
