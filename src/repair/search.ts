// Tries each repair's proposals on a template, and keeps those that the proof accepts.
import { unlessRefused } from "../chat/attempt.ts";
import type { ChatRequest } from "../chat/request.ts";
import { normalizeNewlines } from "../jinja/position.ts";
import type { TemplateCopy } from "../model/model.ts";
import { injectedProse } from "../checks/security/rules/injected-prose.ts";
import { Draft } from "./draft.ts";
import { lacking, type Objection, type Proof } from "./proof.ts";
import { samplesOf, type Repair } from "./repair.ts";
import { inCallOrder, resultOrder } from "./repairs/result-order.ts";
import type { Trial, TrialFault } from "./trial.ts";

interface Version {
  readonly draft: Draft;
  readonly trial: Trial;
}

/** A repair that was made. */
export interface Change {
  readonly repair: Repair;
  readonly before: Version;
  readonly after: Version;
  readonly removed: readonly TrialFault[];
  /** A conversation that had the fault. */
  readonly request: ChatRequest | undefined;
}

/** A repair that would remove a fault, but not without harm. */
export interface Rejection extends Objection {
  readonly repair: Pick<Repair, "id" | "rules">;
  /** Whether it would have changed a conversation's prompt or mask. */
  readonly touches?: (request: ChatRequest) => boolean;
}

/** A template has few causes of one kind, and this ends a repair that only moves its fault. */
const MOST_CHANGES = 60;

/** Security alone comes first, since a step can pass it whatever the later ones are. */
const SCANS = ["onSecurity", "onFindings"] as const;
type Scan = (typeof SCANS)[number];

export class Search {
  readonly rejections = new Map<string, Rejection>();
  readonly #proof: Proof;
  readonly #repairs: readonly Repair[];
  readonly #skipped: ReadonlySet<string>;
  readonly #copy: TemplateCopy;
  readonly #original: Trial;
  /** By text. A draft may be proposed again after each other repair, and what is known of it is costly. */
  readonly #trials = new Map<string, Trial>();

  constructor(
    trial: Trial,
    copy: TemplateCopy,
    proof: Proof,
    repairs: readonly Repair[],
    skipped: ReadonlySet<string>,
  ) {
    this.#proof = proof;
    this.#repairs = repairs.filter(({ id }) => !skipped.has(id));
    this.#skipped = skipped;
    this.#copy = copy;
    this.#original = trial;
  }

  /** A scan costs as much as all the rest, so each step gets one only if their sum fails it. */
  async run(): Promise<Change[]> {
    const hasProse = (await this.#proof.findings(this.#original)).some(({ rule }) => rule === injectedProse.id);
    const first = { draft: new Draft(normalizeNewlines(this.#copy.text), !hasProse), trial: this.#original };
    let changes = await this.#untilSettled(first, [], undefined);
    for (const scan of SCANS) {
      let kept = changes.length;
      for (let step = 1; kept > 0; kept = Math.max(0, kept - step), step *= 2) {
        const change = changes[kept - 1];
        if (change && !(await this.#proof[scan](change.after.trial))) break;
      }
      if (kept < changes.length) changes = await this.#untilSettled(first, changes.slice(0, kept), scan);
    }
    return changes;
  }

  /** It ends when no repair has anything to add, which is why a second run changes nothing. */
  async #untilSettled(first: Version, made: readonly Change[], scan: Scan | undefined): Promise<Change[]> {
    const changes = [...made];
    const repairs = this.#repairs;
    for (let index = 0, idle = 0; idle < repairs.length && changes.length < MOST_CHANGES;) {
      const repair = repairs[index % repairs.length];
      const change = repair && (await this.#attempt(repair, changes.at(-1)?.after ?? first, scan));
      if (change) changes.push(change);
      else index++;
      idle = change ? 0 : idle + 1;
    }
    return changes;
  }

  async #attempt(repair: Repair, before: Version, scan: Scan | undefined): Promise<Change | undefined> {
    this.rejections.delete(repair.id);
    const shown = await this.#faultsFor(repair, before.trial);
    const faults = shown.flatMap(({ faults: each }) => each);
    if (faults.length === 0) return undefined;
    const isInterim = repair.uncovers && scan !== "onFindings";
    const tried = new Set([before.draft.text]);
    const proposals = repair.propose({ ...before, faults })[Symbol.iterator]();
    const amended: Draft[] = [];
    for (;;) {
      // An edit can break the syntax, which only costs that repair its remaining proposals.
      const draft = amended.shift() ?? unlessRefused(() => proposals.next().value as Draft | undefined);
      if (!draft) return undefined;
      if (tried.has(draft.text) || !unlessRefused(() => draft.source)) continue;
      tried.add(draft.text);
      const trial = this.#trials.get(draft.text) ?? before.trial.withTemplate(this.#copy.label, draft.text);
      const gain = await gainOf(shown, trial);
      if (!gain || gain.removed.some(({ rule }) => this.#skipped.has(rule))) continue;
      this.#trials.set(draft.text, trial);
      const objection =
        (await this.#proof.onConversations(before.trial, trial, repair, gain.removed, isInterim)) ??
        (scan && (await this.#proof[scan](trial)));
      if (!objection) {
        this.rejections.delete(repair.id);
        return { repair, before, after: { draft, trial }, ...gain };
      }
      // A repair that lets several calls through must not leave their results in each other's places.
      if (objection.request && this.#repairs.includes(resultOrder))
        amended.push(...inCallOrder(draft, await trial.faults({ request: objection.request })));
      // The first proposal is the likeliest, so what stood against it tells most.
      if (this.rejections.has(repair.id)) continue;
      this.rejections.set(repair.id, {
        repair,
        ...objection,
        touches: (request) => repair.masks === true || before.trial.text({ request }) !== trial.text({ request }),
      });
    }
  }

  async #faultsFor(repair: Repair, trial: Trial): Promise<Shown[]> {
    const isOurs = ({ rule }: TrialFault): boolean => repair.rules.includes(rule);
    if (repair.purpose === "portable") return [{ request: undefined, faults: trial.hazards().filter(isOurs) }];
    const requests = samplesOf(repair, trial).filter((each) => trial.labelFor(each) === this.#copy.label);
    return Promise.all(
      requests.map(async (request) => ({ request, faults: (await trial.faults({ request })).filter(isOurs) })),
    );
  }
}

interface Shown {
  readonly request: ChatRequest | undefined;
  readonly faults: readonly TrialFault[];
}

/** The faults that are gone, from conversations that render and have no more faults than they had. */
async function gainOf(shown: readonly Shown[], after: Trial): Promise<Pick<Change, "removed" | "request"> | undefined> {
  const gains: Shown[] = [];
  for (const { request, faults } of shown) {
    if (faults.length === 0 || (request && after.text({ request }) === undefined)) continue;
    const has = request ? await after.faults({ request }) : after.hazards();
    const count = (all: readonly TrialFault[], rule: string): number => all.filter((each) => each.rule === rule).length;
    const gone = lacking(faults, has).filter(({ rule }) => count(has, rule) < count(faults, rule));
    if (gone.length > 0) gains.push({ request, faults: gone });
  }
  return gains[0] && { request: gains[0].request, removed: gains.flatMap(({ faults }) => faults) };
}
