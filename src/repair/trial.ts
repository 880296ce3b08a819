// One version of a model, and what the contract rules find on each conversation.
import type { ChatRequest } from "../chat/request.ts";
import type { Context, Fault } from "../checks/contract/rule.ts";
import { CONTRACT_RULES } from "../checks/contract/rules.ts";
import { assistantMask } from "../checks/contract/rules/assistant-mask.ts";
import { prefixBroken } from "../checks/contract/rules/prefix-broken.ts";
import { renderCrash } from "../checks/contract/rules/render-crash.ts";
import { requestRefused } from "../checks/contract/rules/request-refused.ts";
import { lintPortability } from "../checks/portability/lint.ts";
import type { PortabilityTarget } from "../checks/portability/targets.ts";
import type { Case } from "../conversation/case.ts";
import { clockOf, fixedClock } from "../conversation/clock.ts";
import { endsWithAssistant, hasMedia, withVariables } from "../conversation/messages.ts";
import type { Purpose } from "../conversation/purposes.ts";
import { SAMPLES } from "../conversation/samples.ts";
import type { Range } from "../jinja/syntax/ast.ts";
import { LoadedModel } from "../model/loaded-model.ts";
import type { ModelFiles } from "../model/model.ts";
import { templateCopy } from "../model/template-copy.ts";
import { failureOf, type Site } from "../probe/blame.ts";
import { rangeOfPlace } from "../probe/place.ts";
import { proberOf, type Prober } from "../probe/prober.ts";
import { requiredProbes } from "../probe/required.ts";
import type { Rendering } from "../probe/rendering.ts";
import { conversing } from "../probe/served.ts";
import type { Subject } from "../probe/subject.ts";
import { closesLastTurn, turnsOf } from "../probe/turns.ts";
import { ServedModel } from "../servers/served-model.ts";
import { fileAccident } from "../checks/contract/rules/file-accident.ts";
import { unlessRefused } from "../chat/attempt.ts";
import { ChatTemplate } from "../chat/chat-template.ts";
import type { JsonObject } from "../jinja/json.ts";
import { hasHole, repeatsPrompt } from "./mask-holes.ts";
import { breaksIn, NO_SAMPLES, trainingSamples, type TrainingSamples } from "./training-samples.ts";

export interface Goal {
  readonly purposes: readonly Purpose[];
  /** The engines that the template is to be made portable to. */
  readonly engines: readonly PortabilityTarget[];
}

export interface TrialFault {
  readonly rule: string;
  /** The rule and the cause. */
  readonly id: string;
  readonly message: string;
  readonly range: Range | undefined;
}

export type Conversation = Pick<Case, "request" | "now">;

export const UNCLOSED = `${assistantMask.id} unclosed`;
const PARTIAL = `${assistantMask.id} partial`;

function trialFault(
  rule: string,
  { key, message, site }: Pick<Fault, "key" | "message"> & { site?: Site },
): TrialFault {
  return { rule, id: `${rule} ${key}`, message, range: site && "range" in site ? site.range : undefined };
}

export class Trial {
  readonly subject: Subject;
  readonly goal: Goal;
  readonly prober: Prober;
  /** The version that the repairs started from. */
  readonly original: Trial;
  readonly #context: Context;
  readonly #faults = new Map<ChatRequest, Promise<TrialFault[]>>();
  readonly #texts = new Map<ChatRequest, string | undefined>();
  #media: ChatRequest[] | undefined;
  #training: TrainingSamples | undefined;
  #hasBreak: boolean | undefined;

  constructor(subject: Subject, goal: Goal, original?: Trial) {
    this.subject = subject;
    this.goal = goal;
    const prober = proberOf(conversing(subject));
    const training = goal.purposes.includes("training");
    this.prober = prober;
    this.original = original ?? this;
    this.#context = { prober, training, turns: turnsOf(prober), samples: [], skip: () => undefined };
  }

  /** The conversations with media that an agent may send. */
  get media(): readonly ChatRequest[] {
    return (this.#media ??= requiredProbes(this.prober, ["agent"])
      .map(({ request }) => request)
      .filter(hasMedia));
  }

  get training(): TrainingSamples {
    return (this.#training ??= this.#context.training ? trainingSamples(this.prober) : NO_SAMPLES);
  }

  /** Those that call for a repair for training. Prompts that `scan` passes never change for the sake of a rarer one. */
  get samples(): readonly ChatRequest[] {
    const { required, growing } = this.training;
    return this.original.#breaksPrefix || this.#breaksPrefix ? [...required, ...growing] : required;
  }

  get #breaksPrefix(): boolean {
    return (this.#hasBreak ??= this.training.required.some((request) => this.#breaksIn(request).length > 0));
  }

  #breaksIn(request: ChatRequest): number[] {
    return breaksIn(request, (stage) => this.prober.renderer.text(stage));
  }

  /** Renders with another template and nothing more, for comparing many drafts. */
  quickRenderer(text: string): (request: ChatRequest, variables?: JsonObject) => string | undefined {
    const template = unlessRefused(
      () => new ChatTemplate(text, { specialTokens: this.subject.model.files.specialTokens }),
    );
    const options = { now: fixedClock() };
    return (request, variables = {}) =>
      unlessRefused(() => template?.render(withVariables(request, variables), options));
  }

  withFiles(files: ModelFiles): Trial {
    const { model } = this.subject;
    const direct = new LoadedModel(files);
    const served = model instanceof ServedModel ? new ServedModel(direct, model.server) : direct;
    return new Trial({ ...this.subject, model: served }, this.goal, this.original);
  }

  /** Of the template that renders it. */
  labelFor(request: ChatRequest): string {
    return this.prober.renderer.selected(request)?.label ?? "";
  }

  /** The same model with another text for one of its templates, in each copy that had the same. */
  withTemplate(label: string, text: string): Trial {
    const { files } = this.subject.model;
    const old = files.templates.find((copy) => copy.label === label);
    const templates = files.templates.map((copy) =>
      copy.name === old?.name && copy.pin === old.pin ? templateCopy({ ...copy, text }) : copy,
    );
    return this.withFiles({ ...files, templates });
  }

  text(conversation: Conversation): string | undefined {
    const { request } = conversation;
    if (!this.#texts.has(request)) this.#texts.set(request, this.prober.renderer.text(request, clockOf(conversation)));
    return this.#texts.get(request);
  }

  faults(conversation: Conversation): Promise<TrialFault[]> {
    const faults = this.#faults.get(conversation.request) ?? this.#judge(conversation);
    this.#faults.set(conversation.request, faults);
    return faults;
  }

  /** What other engines lack, which shows on no conversation. */
  hazards(): TrialFault[] {
    const { model } = this.subject;
    return lintPortability(model.unserved, this.goal.engines).map(({ rule, key, message, place }) => {
      const copy = model.files.templates.find(({ label }) => label === place?.template);
      return { rule, id: `${rule} ${key}`, message, range: copy && place && rangeOfPlace(copy.text, place) };
    });
  }

  async #judge(conversation: Conversation): Promise<TrialFault[]> {
    const { prober } = this;
    const probe = prober.send(conversation.request, conversation.now === undefined ? undefined : clockOf(conversation));
    const { result } = probe;
    if ("refusal" in result) {
      const isCrash = "kind" in result.refusal && result.refusal.kind !== "raised";
      const { message } = result.refusal;
      const key = "problem" in result.refusal ? result.refusal.problem : message;
      return [
        trialFault(isCrash ? renderCrash.id : requestRefused.id, { key, message, site: failureOf(probe, prober) }),
      ];
    }
    const faults = this.#context.training ? this.#asSample(conversation.request, result.value) : [];
    if (result.value.copy.text.startsWith("\ufeff"))
      faults.push(trialFault(fileAccident.id, { key: "", message: "the prompt starts with a byte order mark" }));
    for (const { id, inPrompt } of CONTRACT_RULES) {
      const found = (await inPrompt?.(result.value, this.#context, probe)) ?? [];
      faults.push(...found.filter((each) => !each.harmless && !each.ownOnly).map((each) => trialFault(id, each)));
    }
    return faults.filter(({ id }) => id !== PARTIAL || !repeatsPrompt(result.value, prober));
  }

  /** The rules find these for a template as a whole, or not at all. */
  #asSample(request: ChatRequest, rendering: Rendering): TrialFault[] {
    if (!endsWithAssistant(request) || request.add_generation_prompt || request.continue_final_message) return [];
    const faults = this.#breaksIn(request).map((step) =>
      trialFault(prefixBroken.id, { key: String(step), message: "a conversation does not keep its prefix" }),
    );
    if (request.messages.length === SAMPLES.finished.messages.length && closesLastTurn(this.prober) === false)
      faults.push(trialFault(assistantMask.id, { key: "unclosed", message: "the final reply has no stop token" }));
    if (hasHole(rendering, this.prober))
      faults.push(trialFault(assistantMask.id, { key: "hole", message: "the mask has a hole" }));
    return faults;
  }
}
