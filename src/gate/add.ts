import { ChatgateError } from "../chat/errors.ts";
import { readUserCases } from "../fleet/cases.ts";
import { findConfig, modelNamed, parseConfig, readConfigText, type Config } from "../fleet/config/config.ts";
import { NEW_CONFIG, withModel } from "../fleet/config/edit.ts";
import { relativePath, shownPath } from "../fleet/files.ts";
import { LOCK_FILE, lockPaths } from "../fleet/lock/layout.ts";
import type { LockFolder } from "../fleet/lock/lock.ts";
import { exclusively, swapLockFolder } from "../fleet/lock/write.ts";
import { folded, modelNameProblem } from "../fleet/names.ts";
import { newWorkflow } from "../fleet/workflow-file.ts";
import { quote } from "../jinja/visible.ts";
import type { ModelFiles } from "../model/model.ts";
import { HUB_PREFIX } from "../model/open.ts";
import { writeWhole } from "../model/write.ts";
import { withPool } from "./check/engines.ts";
import { openMember } from "./member.ts";
import type { FleetOptions } from "./options.ts";
import { planLock } from "./record/plan.ts";
import type { ModelReport } from "./report.ts";
import { vendor } from "./vendor.ts";
import { chosenServer, type ServerOptions } from "../servers/serve.ts";
import { mustLeaveCache, withoutCache } from "../model/cache.ts";
import { chosenPurposes, type PurposeOptions } from "./purposes.ts";
import { chosenTransformers } from "../chat/transformers.ts";
import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { CONFIG_NAME } from "../fleet/config/file-name.ts";

export interface AddOptions extends FleetOptions, ServerOptions, PurposeOptions {
  /** The template file that the server is given instead of the model's own. */
  readonly template?: string | undefined;
  /** A model folder that supplies the ids. */
  readonly tokenizer?: string | undefined;
  /** Gates the text alone, for a model whose ids cannot be computed. */
  readonly uncheckedIds?: boolean | undefined;
  /** Copies the source's small files into this folder, or with `true` into `models/NAME`, and gates the copy. */
  readonly vendor?: boolean | string | undefined;
  /** Writes a GitHub workflow that runs the gate, unless there is one. */
  readonly workflow?: boolean | undefined;
  readonly reason?: string | undefined;
}

export interface AddResult {
  /** Paths from the working directory. */
  readonly config: string;
  readonly folder: string;
  readonly vendored?: string;
  readonly workflow?: string;
  /** What `check` says now, without asking the servers. */
  readonly report: ModelReport;
}

/** Adds a model to the fleet: its config entry, pins, profile and goldens. Paths are from the working directory. */
export async function add(name: string, source: string, options: AddOptions = {}): Promise<AddResult> {
  if (mustLeaveCache(options)) return withoutCache(() => add(name, source, options));
  const problem = modelNameProblem(name);
  if (problem !== undefined) throw new ChatgateError(problem);
  const file = resolve(options.config ?? findConfig() ?? CONFIG_NAME);
  const fromConfig = (path: string | undefined): string | undefined =>
    path && relativePath(resolve(path), dirname(file));
  const entry = {
    source: source.startsWith(HUB_PREFIX) ? source : fromConfig(source),
    template: fromConfig(options.template),
    tokenizer: fromConfig(options.tokenizer),
    server: chosenServer(options),
    transformers: chosenTransformers(options),
    for: chosenPurposes(options),
    ids: options.uncheckedIds ? "unchecked" : undefined,
  };
  await extendedConfig(file, name, entry);
  const workflow = options.workflow ? newWorkflow(file) : undefined;
  const copyTo = options.vendor === true ? join(dirname(file), "models", name) : options.vendor;
  const vendored = copyTo ? await vendor(source, resolve(copyTo), options.progress) : undefined;
  if (vendored) entry.source = fromConfig(vendored.path);

  const { config } = await extendedConfig(file, name, entry);
  const fleet = { config, userCases: await readUserCases(config, { growing: true }), progress: options.progress };
  const member = { ...(await openMember(fleet, modelNamed(config, name), { update: true })), stored: undefined };
  const reason = options.reason?.trim() || "Added to the fleet";
  const { folder, report } = await withPool((pool) => planLock(member, { config, pool, reason })).finally(() =>
    member.subject.model.tokenizer?.release(),
  );

  await exclusively(config, async () => {
    // Read again under the claim, so that a model that another process added meanwhile is kept.
    const { text } = await extendedConfig(file, name, entry);
    await swapLockFolder(config, name, withOrigin(folder, entry.source, vendored?.hub), () => writeWhole(file, text));
    if (workflow) await writeWhole(workflow.file, workflow.text);
  });
  return {
    config: relativePath(file),
    folder: relativePath(join(config.folder, name)),
    ...(vendored && { vendored: relativePath(vendored.path) }),
    ...(workflow && { workflow: relativePath(workflow.file) }),
    report,
  };
}

/** The config with the new entry. Throws if the name is in use. */
async function extendedConfig(file: string, name: string, entry: object): Promise<{ text: string; config: Config }> {
  const before = existsSync(file) ? await readConfigText(file) : NEW_CONFIG;
  const { models, folder } = parseConfig(before, file);
  const used = models.find((model) => folded(model.name) === folded(name));
  if (used) {
    const remedy = `Choose another name, or edit its entry and run \`chatgate record ${used.name} --reason TEXT\`.`;
    throw new ChatgateError(`${shownPath(file)} already has a model ${quote(used.name)}. ${remedy}`);
  }
  const { live } = lockPaths(folder, name);
  if (existsSync(join(live, LOCK_FILE))) {
    const remedy = "Put that model's entry back, delete the folder, or choose another name.";
    throw new ChatgateError(`the name is in use: ${shownPath(live)}/ already holds a lock. ${remedy}`);
  }
  const text = withModel(before, name, entry);
  return { text, config: parseConfig(text, file) };
}

function withOrigin(folder: LockFolder, source = "", hub: ModelFiles["hub"]): LockFolder {
  return hub ? { ...folder, lock: { ...folder.lock, hub: { source, ...hub } } } : folder;
}
