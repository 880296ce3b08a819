// Every repair of one model, in order, each through the proof.
import type { ChatRequest } from "../chat/request.ts";
import type { Finding } from "../checks/finding.ts";
import type { ModelFolder } from "../model/model-folder.ts";
import type { ModelFiles } from "../model/model.ts";
import { isFor, withSetting, type Described, type Setting } from "./files/file-repair.ts";
import { HEADER_REPAIRS } from "./files/header.ts";
import type { Metadata } from "../model/gguf/metadata.ts";
import { shownValue } from "../model/gguf/settings.ts";
import type { FixPurpose } from "./repair.ts";
import { Proof, type Objection } from "./proof.ts";
import { Search, type Change, type Rejection } from "./search.ts";
import type { Conversation, Trial } from "./trial.ts";
import { FILE_REPAIRS, REPAIRS } from "./repairs.ts";
import { sourceDiff } from "../probe/source-diff.ts";
import { COPY_REPAIRS } from "./files/copies.ts";
import { templateCopy } from "../model/template-copy.ts";
import { maskedRanges } from "../probe/mask.ts";

export interface MadeRepair {
  /** What `--skip` takes, beside the rules. */
  readonly id: string;
  readonly summary: string;
  /** The rules whose findings it removes. */
  readonly rules: readonly string[];
  /** A unified diff. */
  readonly diff: string;
  /** It changes the prompts of ordinary conversations too. */
  readonly changesPrompts: boolean;
  /** A conversation that had the fault. */
  readonly example?: { readonly request: ChatRequest; readonly before: Shown; readonly after: Shown };
}

/** `masked` is the text of each generation block. */
type Shown = { readonly text: string; readonly masked?: readonly string[] } | { readonly error: string };

/**
 * The folder that holds a model's files, with some of them replaced.
 * @internal
 */
export interface Overlay {
  readonly folder: ModelFolder;
  readonly open: (files: ReadonlyMap<string, string>) => Promise<ModelFiles>;
}

/** @internal */
export class Mender {
  readonly made: MadeRepair[] = [];
  readonly rejections: Rejection[] = [];
  /** The copies that a security finding keeps as they are, by label. */
  readonly keptCopies = new Map<string, Rejection>();
  /** The JSON files that were changed, by name. */
  files: ReadonlyMap<string, string> = new Map();
  /** The keys of a GGUF's header that were set or removed. */
  header: Metadata = {};
  trial: Trial;
  readonly proof: Proof;
  readonly #skipped: ReadonlySet<string>;

  /** `skipped` holds the ids of rules and of repairs. */
  constructor(trial: Trial, skipped: ReadonlySet<string>) {
    this.trial = trial;
    this.proof = new Proof(trial);
    this.#skipped = skipped;
  }

  async mendFiles({ folder, open }: Overlay): Promise<void> {
    for (const repair of FILE_REPAIRS) {
      const findings = await this.#dueTo(repair);
      const settings = findings.length > 0 ? await repair.propose(folder, this.trial, findings) : [];
      if (settings.length === 0) continue;
      const textOf = (name: string): string => this.files.get(name) ?? (folder.has(name) ? folder.text(name) : "{}\n");
      const files = new Map(this.files);
      for (const setting of settings)
        files.set(setting.file, withSetting(files.get(setting.file) ?? textOf(setting.file), setting));
      const diffs = [...new Set(settings.map(({ file }: Setting) => file))].map((name) =>
        sourceDiff(inLines(textOf(name)), inLines(files.get(name) ?? ""), [name, name]),
      );
      const { templates } = this.trial.subject.model.files;
      if (await this.#take(repair, { ...(await open(files)), templates }, diffs)) this.files = files;
    }
  }

  /** `open` reads a GGUF with another header. */
  async mendHeader(metadata: Metadata, open: (metadata: Metadata) => ModelFiles): Promise<void> {
    for (const repair of HEADER_REPAIRS) {
      const old = { ...metadata, ...this.header };
      const keys = (await this.#dueTo(repair)).length > 0 ? await repair.propose(old, this.trial) : {};
      if (Object.keys(keys).length === 0) continue;
      const listed = (header: Metadata): string =>
        Object.keys(keys)
          .map((key) => `${key} = ${shownValue(header[key])}\n`)
          .join("");
      const files = { ...open({ ...old, ...keys }), templates: this.trial.subject.model.files.templates };
      if (await this.#take(repair, files, [sourceDiff(listed(old), listed(keys), ["header", "header"])]))
        this.header = { ...this.header, ...keys };
    }
  }

  async mendCopies(): Promise<void> {
    for (const repair of COPY_REPAIRS) {
      const { files } = this.trial.subject.model;
      const diffs: string[] = [];
      let { templates } = files;
      for (const [index, copy] of files.templates.entries()) {
        const text = repair.textOf(copy, files.templates);
        if (text === undefined || (await this.#dueTo(repair)).length === 0) continue;
        const changed = templates.with(index, templateCopy({ ...copy, text }));
        // One copy that has to stay does not hold back the others.
        const objection = await this.proof.onSecurity(this.trial.withFiles({ ...files, templates: changed }));
        if (objection) {
          this.keptCopies.set(copy.label, { repair, ...objection });
          continue;
        }
        templates = changed;
        diffs.push(sourceDiff(copy.text, text, [copy.label, copy.label]));
      }
      if (diffs.length > 0) await this.#take(repair, { ...files, templates }, diffs);
    }
  }

  async mendTemplates(purposes: readonly FixPurpose[]): Promise<void> {
    const repairs = REPAIRS.filter(({ purpose }) => purpose === "chat" || purposes.includes(purpose));
    for (const copy of this.trial.prober.renderer.sources.keys()) {
      const search = new Search(this.trial, copy, this.proof, repairs, this.#skipped);
      const changes = await search.run();
      this.made.push(...changes.map((change) => this.#described(change, copy.label)));
      this.rejections.push(...search.rejections.values());
      this.trial = changes.at(-1)?.after.trial ?? this.trial;
    }
  }

  async #dueTo(repair: Described): Promise<Finding[]> {
    const findings = this.#skipped.has(repair.id) ? [] : await this.proof.findings(this.trial);
    return findings.filter((finding) => isFor(repair, finding) && !this.#skipped.has(finding.rule));
  }

  async #take(repair: Described, files: ModelFiles, diffs: readonly string[]): Promise<boolean> {
    const { proof, trial: before } = this;
    const after = before.withFiles(files);
    const { id, summary, changesIds = false } = repair;
    const [had, has] = [await proof.findings(before), await proof.findings(after)];
    const count = (all: readonly Finding[], rule: string): number => all.filter((each) => each.rule === rule).length;
    const rules = repair.rules.filter((rule) => count(has, rule) < count(had, rule));
    if (rules.length === 0) return false;
    const objection: Objection | undefined =
      (await proof.onConversations(before, after, { mayChange: () => changesIds }, [])) ??
      (changesIds ? undefined : await proof.onIds(before, after)) ??
      (await proof.onFindings(after));
    if (objection) {
      this.rejections.push({ repair, ...objection });
      return false;
    }
    this.made.push({ id, summary, rules, diff: diffs.join("\n"), changesPrompts: changesIds });
    this.trial = after;
    return true;
  }

  #described({ repair, before, after, removed, request }: Change, label: string): MadeRepair {
    const isChanged = (conversation: Conversation): boolean =>
      before.trial.text(conversation) !== after.trial.text(conversation);
    return {
      id: repair.id,
      summary: repair.summary,
      rules: [...new Set(removed.map(({ rule }) => rule))],
      diff: sourceDiff(before.draft.text, after.draft.text, [label, label]),
      changesPrompts: repair.mayChange !== undefined && this.proof.conversations.some(isChanged),
      ...(request && {
        example: { request, before: shown(before.trial, request), after: shown(after.trial, request) },
      }),
    };
  }
}

/** A diff of JSON that is saved as one line would be the whole file. */
const inLines = (json: string): string => (json.trim().includes("\n") ? json : json.replaceAll(/, ?(?=["{[])/g, ",\n"));

function shown({ prober }: Trial, request: ChatRequest): Shown {
  const { result } = prober.send(request);
  if ("refusal" in result) return { error: result.refusal.message };
  const { text, trace } = result.value;
  const masked = maskedRanges(trace).map(({ start, end }) => text.slice(start, end));
  return { text, ...(masked.length > 0 && { masked }) };
}
