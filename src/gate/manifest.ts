import { ChatgateError } from "../chat/errors.ts";
import { loadConfig, modelNamed } from "../fleet/config/config.ts";
import type { Lock } from "../fleet/lock/lock.ts";
import { MANIFEST_VERSION, type Manifest } from "../fleet/manifest.ts";
import { companionHashes } from "../model/companions.ts";
import type { ModelFiles, TemplateCopy } from "../model/model.ts";
import { HUB_PREFIX, openModel } from "../model/open.ts";
import { pinnedIn, SUPPLIED_PREFIX } from "../model/pinned-files.ts";
import { vocabularyHashes } from "../model/vocabulary-hashes.ts";
import { weightFiles, weightHashes } from "../model/weights.ts";
import { addsBos } from "./added-bos.ts";
import { pinDrift } from "./check/drift.ts";
import { openMember } from "./member.ts";
import { downloadProgress, type FleetOptions } from "./options.ts";
import { mustLeaveCache, withoutCache } from "../model/cache.ts";

export interface ManifestOptions extends FleetOptions {
  /** Reads the weight files through. Otherwise only hashes that the Hub or a Git LFS pointer states are given. */
  readonly weights?: boolean | undefined;
}

/** Describes a model's release. Throws a `ChatgateError` if its files are not the locked ones. */
export async function manifest(name: string, options: ManifestOptions = {}): Promise<Manifest> {
  if (mustLeaveCache(options)) return withoutCache(() => manifest(name, options));
  const config = await loadConfig(options.config);
  const settings = modelNamed(config, name);
  const member = await openMember({ config, userCases: [], progress: options.progress }, settings);
  const record = `\`chatgate record ${name} --reason TEXT\``;
  if (!member.stored)
    throw new ChatgateError(`${name} has no lock, so there is no release to describe. Run ${record}.`);
  const { lock } = member.stored;
  const drift = pinDrift(config, member, member.stored)
    .filter(({ since = 1 }) => since <= lock.edition)
    .map(({ message }) => `  ${message}`);
  if (drift.length > 0) {
    const remedy = `Restore the files, or accept the change with ${record}.`;
    throw new ChatgateError(
      [`${name} differs from its lock, so no manifest was written:`, ...drift, remedy].join("\n"),
    );
  }

  const { files } = member.subject.model;
  const weights = unlessEmpty(await weightsOf(files, lock.hub, options));
  // A vendored folder has neither the weights nor the files that go with them.
  const isWhole = weights !== undefined && weightFiles(files).length > 0;
  return {
    version: MANIFEST_VERSION,
    edition: lock.edition > 1 ? lock.edition : undefined,
    name,
    repository: lock.hub?.repository,
    revision: lock.hub?.commit,
    ...contentsOf(files, lock.edition),
    vocabulary: vocabularyHashes(files),
    special_tokens: files.placeholderTokens ? {} : files.specialTokens,
    add_bos_token: await addsBos(member.subject.model),
    add_eos_token: files.addsEos,
    weights,
    companions: isWhole ? await companionHashes(files, lock.edition) : undefined,
    renderer: lock.renderer,
    runtime: settings.runtime,
    generation: settings.generation,
    stop_tokens: settings.stopTokens,
    variables: unlessEmpty(settings.variables),
  };
}

type Contents = Pick<Manifest, "format" | "templates" | "template_override" | "template_copies" | "files">;

/** @internal */
export function contentsOf({ kind, templates, fileHashes }: ModelFiles, edition = 1): Contents {
  const format = kind === "gguf" ? "gguf" : "files";
  // A bare template and its tokenizer folder are deployed as that folder is with an override.
  const bare = kind === "template";
  const named = Object.entries(pinnedIn(edition, fileHashes)).map(
    ([name, hash]) => [bare ? name.slice(SUPPLIED_PREFIX.length) : name, hash] as const,
  );
  const files = Object.fromEntries(named);
  const override = templates.find(({ role }) => role === "override") ?? (bare ? templates[0] : undefined);
  if (override) return { format, templates: { default: override.pin }, template_override: true, files };
  const isLoaded = ({ role }: TemplateCopy): boolean => role === "loaded";
  const others = templates.filter((copy) => !isLoaded(copy));
  return {
    format,
    templates: Object.fromEntries(templates.filter(isLoaded).map(({ name, pin }) => [name, pin])),
    template_copies: unlessEmpty(Object.fromEntries(others.map(({ label, pin }) => [label, pin]))),
    files,
  };
}

async function weightsOf(
  files: ModelFiles,
  hub: Lock["hub"],
  options: ManifestOptions,
): Promise<Record<string, string>> {
  const reading = { compute: options.weights ?? false, progress: downloadProgress(options.progress) };
  const hashes = await weightHashes(files, reading);
  if (!reading.compute || unlessEmpty(hashes)) return hashes;
  if (!hub || files.hub) throw new ChatgateError(`${files.path} has no weight files to hash. Leave out --weights.`);
  // A copy of the Hub's small files: the weights are those of the commit that it was copied from.
  const origin = await openModel(HUB_PREFIX + hub.repository, { revision: hub.commit, progress: reading.progress });
  return weightsOf(origin.files, hub, options);
}

function unlessEmpty<Entries extends object>(entries: Entries): Entries | undefined {
  return Object.keys(entries).length > 0 ? entries : undefined;
}
