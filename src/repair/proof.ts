// What must hold before a repair is written. Each function returns why it does not, or nothing.
import { unlessRefused } from "../chat/attempt.ts";
import type { ChatRequest } from "../chat/request.ts";
import { checkContracts } from "../checks/contract/check.ts";
import { assistantMask } from "../checks/contract/rules/assistant-mask.ts";
import { fieldLost } from "../checks/contract/rules/field-lost.ts";
import { prefixBroken } from "../checks/contract/rules/prefix-broken.ts";
import { pythonSpelling } from "../checks/contract/rules/python-spelling.ts";
import { renderCrash } from "../checks/contract/rules/render-crash.ts";
import { requestRefused } from "../checks/contract/rules/request-refused.ts";
import type { Finding } from "../checks/finding.ts";
import { lintPortability } from "../checks/portability/lint.ts";
import { PORTABILITY_TARGETS } from "../checks/portability/targets.ts";
import { auditSecurity, identify } from "../checks/security/audit.ts";
import { auditFiles } from "../checks/security/files/check.ts";
import { searchIncomplete } from "../checks/security/rules/search-incomplete.ts";
import { SAMPLES } from "../conversation/samples.ts";
import { wordsOf } from "../explore/effect/words.ts";
import { isRequestWord } from "../explore/flow/taint.ts";
import { LoadedModel } from "../model/loaded-model.ts";
import type { TemplateCopy } from "../model/model.ts";
import { lostFields } from "../probe/lost.ts";
import { maskFlaw } from "../probe/mask.ts";
import { conversing, withoutServer } from "../probe/served.ts";
import { serverNamed } from "../servers/serve.ts";
import { ServedModel } from "../servers/served-model.ts";
import { proofConversations } from "./conversations.ts";
import { loadedFor } from "./files/copies.ts";
import { isAmong } from "./samples.ts";
import { printsCalls } from "./tool-syntax.ts";
import { repeatsPrompt } from "./mask-holes.ts";
import { MISHANDLED, type Repair } from "./repair.ts";
import { UNCLOSED, type Conversation, type Trial, type TrialFault } from "./trial.ts";
import { fieldEscaped } from "../checks/contract/rules/field-escaped.ts";

export interface Objection {
  readonly reason: string;
  readonly request?: ChatRequest;
}

/** Faults that say nothing of whether a prompt's own text is right. */
const BESIDE_THE_TEXT = [assistantMask.id, prefixBroken.id];

const ORDINARY = [SAMPLES.plain, SAMPLES.dialogue, SAMPLES.tools, SAMPLES.result, SAMPLES.answered];

const KEYED_BY_CODE = [pythonSpelling, prefixBroken, renderCrash, requestRefused].map(({ id }) => id);

export const lacking = (some: readonly TrialFault[], others: readonly TrialFault[]): TrialFault[] =>
  some.filter(({ id }) => others.every((other) => other.id !== id));

const copiesOf = ({ subject }: Trial): readonly TemplateCopy[] => subject.model.files.templates;

export class Proof {
  #conversations: readonly Conversation[] | undefined;
  readonly #original: Trial;
  readonly #findings = new WeakMap<Trial, Promise<Finding[]>>();
  readonly #audits = new Map<string, readonly Finding[]>();
  #known: Promise<TrialFault[]> | undefined;

  constructor(original: Trial) {
    this.#original = original;
  }

  /** Finding those that cover the branches is slow, and a template with nothing to repair needs none. */
  get conversations(): readonly Conversation[] {
    return (this.#conversations ??= proofConversations(this.#original));
  }

  /**
   * A prompt may change only where it had a fault that the repair removes, and may gain none that the template did not
   * have. `removed` are the faults that it is known to remove. A crash may hide faults that later repairs remove, so
   * a step that `isInterim` is excused those, and `onFindings` asks of them at the end.
   */
  async onConversations(
    before: Trial,
    after: Trial,
    repair: Pick<Repair, "mayChange" | "masks">,
    removed: readonly TrialFault[],
    isInterim = false,
  ): Promise<Objection | undefined> {
    for (const request of repair.masks ? before.training.all : []) {
      const faults = await after.faults({ request });
      const flaw = faults.find(({ rule, id }) => rule === assistantMask.id && id !== UNCLOSED);
      if (flaw) return { reason: flaw.message, request };
    }
    for (const conversation of this.conversations) {
      const { request } = conversation;
      const [old, text] = [before.text(conversation), after.text(conversation)];
      const flaw = repair.masks && misplacedMask(after, conversation);
      if (flaw) return { reason: `the mask would ${flaw}`, request };
      if (old === text) continue;
      if (text === undefined) return { reason: "a conversation that rendered would no longer render", request };
      const [had, has] = [await before.faults(conversation), await after.faults(conversation)];
      const wasFaulty = [...lacking(had, has), ...had.filter(({ id }) => removed.some((each) => each.id === id))].some(
        ({ rule }) => !BESIDE_THE_TEXT.includes(rule),
      );
      if (!wasFaulty && !(await this.#isRepaired(conversation, had)) && !repair.mayChange?.(request))
        return { reason: "the prompt of a sound conversation would change", request };
      const objection =
        isInterim && had[0]?.rule === renderCrash.id ? undefined : await this.#onGained(before, after, conversation);
      if (objection) return objection;
    }
    return undefined;
  }

  async #onGained(before: Trial, after: Trial, conversation: Conversation): Promise<Objection | undefined> {
    const { request } = conversation;
    const [had, has] = [await before.faults(conversation), await after.faults(conversation)];
    const gained = lacking(has, had).filter(({ rule }) => !BESIDE_THE_TEXT.includes(rule));
    // An error hides a conversation's other faults, which are not new if other conversations show them.
    const wasHidden = before.text(conversation) === undefined && gained.length > 0;
    const [added] = wasHidden ? lacking(gained, await this.#knownFaults()) : gained;
    if (added) return { reason: `it would bring a new fault: ${added.message}`, request };
    const isSilenced = had[0]?.rule === requestRefused.id && gained.some(({ rule }) => rule === fieldLost.id);
    return isSilenced && losesMessage(after, request)
      ? { reason: "a conversation that is refused would lose text in silence", request }
      : undefined;
  }

  /** An earlier repair made it carry its messages, so it was not sound to begin with. An ordinary one is once it does. */
  async #isRepaired(conversation: Conversation, faults: readonly TrialFault[]): Promise<boolean> {
    if (isAmong(ORDINARY, conversation.request)) return false;
    const gone = lacking(await this.#original.faults(conversation), faults);
    return gone.some(({ rule }) => [...MISHANDLED, fieldEscaped.id].includes(rule));
  }

  #knownFaults(): Promise<TrialFault[]> {
    const { prober } = this.#original;
    const respelt = this.#known ? [] : this.conversations.map(({ request }) => ({ request: prober.spell(request) }));
    this.#known ??= Promise.all([...this.conversations, ...respelt].map((each) => this.#original.faults(each))).then(
      (all) => all.flat(),
    );
    return this.#known;
  }

  /** Security, contract and portability, as `scan` finds them. */
  async findings(trial: Trial): Promise<Finding[]> {
    return [...this.#audited(trial), ...(await this.#besideAudit(trial))];
  }

  #besideAudit(trial: Trial): Promise<Finding[]> {
    const findings = this.#findings.get(trial) ?? findingsOf(trial);
    this.#findings.set(trial, findings);
    return findings;
  }

  /** Of one copy alone, since a scan of several hides what they share until one is edited. It is the slowest check. */
  #audit(copy: TemplateCopy): readonly Finding[] {
    const known = this.#audits.get(copy.pin);
    if (known) return known;
    const subject = withoutServer(conversing(this.#original.subject));
    const model = new LoadedModel({ ...subject.model.files, templates: [copy] });
    const { findings } = auditSecurity({ ...subject, model });
    this.#audits.set(copy.pin, findings);
    return findings;
  }

  /** What copies share comes once. */
  #audited(trial: Trial): Finding[] {
    const all: Finding[] = [];
    for (const copy of copiesOf(trial))
      all.push(...this.#audit(copy).filter((finding) => !all.some((each) => identify(each) === identify(finding))));
    return all;
  }

  /** The scan takes a byte order mark for text that the template writes, so one that is removed is left out of both. */
  #baseline(after: Trial): Trial {
    const marked = (trial: Trial) =>
      trial.subject.model.files.templates.filter(({ text }) => text.startsWith("\ufeff"));
    const kept = new Set(marked(after).map(({ label }) => label));
    return marked(this.#original)
      .filter(({ label, role }) => role === "loaded" && !kept.has(label))
      .reduce((trial, { label, text }) => trial.withTemplate(label, text.slice(1)), this.#original);
  }

  /** No finding on the templates may appear, go or change. */
  onSecurity(after: Trial): Promise<Objection | undefined> {
    const [had, has] = [copiesOf(this.#baseline(after)), copiesOf(after)];
    const objections = had.map((old, index) => {
      const copy = has[index];
      if (!copy || copy.pin === old.pin) return undefined;
      const loaded = loadedFor(old, had);
      // A stale copy that was replaced has the findings of the loaded template, which answers for them itself.
      return loaded && loaded.pin !== old.pin && loadedFor(copy, has)?.pin === copy.pin
        ? lostWithCopy(old, this.#audit(old), this.#audit(loaded))
        : changedSecurity(this.#audit(old), this.#audit(copy));
    });
    return Promise.resolve(objections.find(Boolean));
  }

  /** No finding may appear, and no security finding may go or change. */
  async onFindings(after: Trial): Promise<Objection | undefined> {
    for (const conversation of this.conversations) {
      const isFreed = this.#original.text(conversation) === undefined && after.text(conversation) !== undefined;
      const objection = isFreed ? await this.#onGained(this.#original, after, conversation) : undefined;
      if (objection) return objection;
    }
    const [had, has] = [await this.#besideAudit(this.#baseline(after)), await this.#besideAudit(after)];
    const added = has.find((finding) => isNew(finding, had, has));
    const objection = (await this.onSecurity(after)) ?? changedSecurity(had, has) ?? (added && bringing(added));
    if (objection) return objection;
    const [served, serves] = [await servedByLlama(this.#original), await servedByLlama(after)];
    const lost = served.find((request) => !serves.includes(request));
    return lost && { reason: "llama-server would no longer render a conversation", request: lost };
  }

  /** For a change to the files that tokenize. Equal texts have equal ids otherwise. */
  async onIds(before: Trial, after: Trial): Promise<Objection | undefined> {
    const [old, current] = [before.subject.model.tokenizer, after.subject.model.tokenizer];
    if (!old) return undefined;
    for (const conversation of this.conversations) {
      const text = before.text(conversation);
      if (text === undefined) continue;
      const [had, has] = [await old.tokenize(text), await current?.tokenize(text)];
      if (had.length !== has?.length || had.some(({ id }, index) => id !== has[index]?.id))
        return { reason: "the ids of a conversation would change", request: conversation.request };
    }
    return undefined;
  }
}

function misplacedMask({ prober }: Trial, { request }: Conversation): string | undefined {
  const rendering = request.continue_final_message ? undefined : prober.send(request).rendering;
  if (!rendering || repeatsPrompt(rendering, prober)) return undefined;
  const { kind, field } = maskFlaw(rendering, undefined) ?? {};
  // With reasoning switched off, the generation prompt supplies its whole block.
  if (field?.kind === "reasoning" && request.chat_template_kwargs?.[prober.reasoning.toggle ?? ""] === false)
    return undefined;
  if (kind === "other-messages") return "cover text that is not the assistant's";
  return kind === "partial" ? "leave out a part of a reply" : undefined;
}

function losesMessage({ prober }: Trial, request: ChatRequest): boolean {
  const { rendering } = prober.send(request);
  return (
    rendering !== undefined &&
    lostFields(rendering).some(({ message, kind }) => message !== undefined && kind !== "reasoning")
  );
}

/** All but those of the security audit of the templates. */
async function findingsOf({ subject: given, goal }: Trial): Promise<Finding[]> {
  const subject = conversing(given);
  const direct = withoutServer(subject);
  return [
    ...(await auditFiles(direct.model)).findings,
    ...(await checkContracts(subject, { purposes: goal.purposes })).findings,
    ...lintPortability(direct.model, PORTABILITY_TARGETS),
  ];
}

/** A request's key or a lone digit tells the model nothing, and comes and goes with the code that uses it. */
const wordsIn = ({ passages = [] }: Finding): string[] =>
  passages.flatMap(({ text }) => (isRequestWord(text) || /^\d$/.test(text) ? [] : wordsOf(text)));

/**
 * A security finding's key sums up all the code behind it, and so changes with any repair. What must stay is its rule,
 * its severity and every word that it shows.
 */
function changedSecurity(had: readonly Finding[], has: readonly Finding[]): Objection | undefined {
  const unmatched = has.filter(({ check }) => check === "security");
  for (const old of had.filter(({ check }) => check === "security")) {
    const stays = (finding: Finding): boolean => keeps(finding, old);
    const exact = unmatched.findIndex((finding) => stays(finding) && finding.key === old.key);
    const index = exact === -1 ? unmatched.findIndex(stays) : exact;
    if (index === -1) return { reason: `it would change a security finding, which needs a review: ${old.message}` };
    unmatched.splice(index, 1);
  }
  return unmatched[0] && bringing(unmatched[0]);
}

function keeps(finding: Finding, old: Finding): boolean {
  if (finding.rule !== old.rule || finding.severity !== old.severity) return false;
  const words = new Set(wordsIn(finding));
  return wordsIn(old).every((word) => words.has(word));
}

/** A stale copy is other code, so a finding of it stays only if the loaded template has one that reads the same. */
function lostWithCopy(copy: TemplateCopy, had: readonly Finding[], has: readonly Finding[]): Objection | undefined {
  const stays = (old: Finding): boolean =>
    old.rule !== searchIncomplete.id &&
    has.some(
      (finding) => identify(finding) === identify(old) || (keeps(finding, old) && finding.message === old.message),
    );
  const lost = had.find((old) => !stays(old));
  return (
    lost && {
      reason: `it would edit away a finding of the copy in ${copy.label}, security/${lost.rule}: ${lost.message}`,
    }
  );
}

const bringing = ({ check, rule, message }: Finding): Objection => ({
  reason: `it would bring a new finding, ${check}/${rule}: ${message}`,
});

export const isGenerationTag = ({ check, key = "" }: Finding): boolean =>
  check === "portability" && /\{%[-+]?\s*generation\b/.test(key);

function isNew(finding: Finding, had: readonly Finding[], has: readonly Finding[]): boolean {
  const { check, rule, note, key } = finding;
  if (check === "security" || isGenerationTag(finding)) return false;
  if (had.some((old) => old.check === check && old.rule === rule && old.key === key && (note || !old.note)))
    return false;
  if (!note && check === "contract" && !KEYED_BY_CODE.includes(rule)) return true;
  // Some keys quote the code, and so change with an edit nearby: one that takes the place of another is not new.
  const count = (all: readonly Finding[]): number =>
    all.filter((each) => each.check === check && each.rule === rule && (note || !each.note)).length;
  // A statement that is split in two has its old note at each half.
  return note && rule === pythonSpelling.id ? count(had) === 0 : count(has) > count(had);
}

/** llama-server tries a template out as it starts, and does not start if that fails. */
async function servedByLlama({ subject, prober }: Trial): Promise<ChatRequest[]> {
  const model = new ServedModel(subject.model.unserved, await serverNamed("llama-server")).withClient();
  const calls = [...prober.renderer.sources.values()].some(printsCalls) ? [SAMPLES.systemResult] : [];
  return [SAMPLES.plain, SAMPLES.systemDialogue, ...calls].filter(
    (request) => unlessRefused(() => model.render(request)) !== undefined,
  );
}
