// Holds one traced row to the gate's own rules.
import { marksReplies, trainedRanges } from "../../probe/trained.ts";
import { assistantMask } from "../contract/rules/assistant-mask.ts";
import { faultOf, type RowFault, type TrafficContext } from "./rule.ts";
import { attempt, valueOf, type Attempt, type Refusal } from "../../chat/attempt.ts";
import type { Rendering } from "../../probe/rendering.ts";
import type { Context, ContractRule, Fault } from "../contract/rule.ts";
import { fieldLost } from "../contract/rules/field-lost.ts";
import { fieldAltered } from "../contract/rules/field-altered.ts";
import { fieldEscaped } from "../contract/rules/field-escaped.ts";
import { fieldDoubled } from "../contract/rules/field-doubled.ts";
import { fieldReordered } from "../contract/rules/field-reordered.ts";
import { roleConfused } from "../contract/rules/role-confused.ts";
import { resultMislabelled } from "../contract/rules/result-mislabelled.ts";
import { pythonSpelling } from "../contract/rules/python-spelling.ts";
import { bosDoubled } from "../contract/rules/bos-doubled.ts";
import { Renderer } from "../../probe/renderer.ts";
import type { ChatRequest } from "../../chat/request.ts";
import type { JsonObject } from "../../jinja/json.ts";
import { LoadedModel } from "../../model/loaded-model.ts";
import { ControlTokens } from "./rules/control-token.ts";
import { ServedModel, serverOf } from "../../servers/served-model.ts";
import { fixedClock } from "../../conversation/clock.ts";
import { Prober } from "../../probe/prober.ts";
import { turnsOf } from "../../probe/turns.ts";
import { withServerDefault } from "../../servers/client.ts";
import { refusalFault } from "./refusals.ts";
import type { Range } from "../../jinja/syntax/ast.ts";
import { TRAFFIC_RULES } from "./rules.ts";
import { positionAt } from "../../jinja/position.ts";
import { isTrained } from "../../conversation/messages.ts";
import { listAt } from "../../conversation/fields.ts";
import { valueAt } from "../../conversation/paths.ts";
import { anyOf } from "../../model/tokenizer/boundaries.ts";
import { isKnownRole } from "./rules/unknown-role.ts";
import { untracedLosses } from "./untraced.ts";
import { maskFlaw } from "../../probe/mask.ts";
import { stringifyJson } from "../../chat/json.ts";

/** Those of the contract that say what became of a conversation. */
const PROMPT_RULES = [
  fieldLost,
  fieldAltered,
  fieldEscaped,
  fieldDoubled,
  fieldReordered,
  roleConfused,
  resultMislabelled,
  pythonSpelling,
  bosDoubled,
];

const MOST_PATTERNS = 10_000;

/** Rules render variants of a row, which must read the clock that the row read. */
class ClockedRenderer extends Renderer {
  now = new Date();

  override text(request: ChatRequest, now = this.now): string | undefined {
    return super.text(request, now);
  }
}

export interface Inspection {
  readonly variables: JsonObject;
  readonly training: boolean;
  readonly now: Date;
}

export class Inspector {
  readonly model: LoadedModel;
  readonly #now: Date;
  readonly #context: Context;
  readonly #traffic: TrafficContext;
  readonly #controlTokens: ControlTokens;
  /** The templates that have generation blocks. */
  readonly #marking: ReadonlySet<Rendering["source"]>;
  readonly #maskEdges = new Map<string, RowFault[]>();

  static async open(model: LoadedModel, inspection: Inspection): Promise<Inspector> {
    return new Inspector(model, inspection, await ControlTokens.of(model));
  }

  private constructor(model: LoadedModel, { variables, training, now }: Inspection, controlTokens: ControlTokens) {
    this.model = model;
    this.#now = now;
    this.#controlTokens = controlTokens;
    const renderer = new ClockedRenderer(model instanceof ServedModel ? model.withClient() : model, variables);
    renderer.now = fixedClock();
    const prober = new Prober(renderer);
    this.#context = { prober, turns: turnsOf(prober), samples: [], training, skip: () => undefined };
    renderer.now = now;
    this.#traffic = { training, sources: [...renderer.sources.values()] };
    this.#marking = new Set(this.#traffic.sources.filter((source) => marksReplies({ source })));
  }

  /** Whether a mask comes from the template's own generation blocks. */
  get marksReplies(): boolean {
    return this.#marking.size > 0;
  }

  text(request: ChatRequest): Attempt<string> {
    return attempt(() => this.model.render(request, { now: this.#now }));
  }

  trace(request: ChatRequest): Attempt<Rendering> {
    const asked = serverOf(this.model) ? withServerDefault(request) : request;
    return attempt(() =>
      this.#context.prober.renderer.renderingOf(asked, this.model.trace(request, { now: this.#now })),
    );
  }

  refusal(request: ChatRequest, refusal: Refusal): RowFault {
    return this.#discreet(refusalFault(refusal, this.#context.prober.renderer.selected(request)?.text), request);
  }

  /** Rules name roles and the types of parts, where a damaged row may have its text. */
  #discreet(fault: RowFault, { messages }: ChatRequest): RowFault {
    const words = messages.flatMap(({ role, content }) => [
      isKnownRole(role, this.#traffic.sources) ? undefined : role,
      ...listAt(content)
        .map((part) => valueAt(part, ["type"]))
        .filter((type) => typeof type === "string" && !/^[a-z_]+$/.test(type)),
    ]);
    const foreign = words.filter((word) => typeof word === "string").filter(Boolean);
    if (foreign.length === 0) return fault;
    const pattern = new RegExp(String.raw`(?<!\w)(?:${anyOf(foreign).source})(?!\w)`, "g");
    return { ...fault, message: fault.message.replaceAll(pattern, "…"), repair: fault.repair.replaceAll(pattern, "…") };
  }

  trained(rendering: Rendering): Range[] {
    return trainedRanges(rendering, this.#context.turns);
  }

  inRequest(request: ChatRequest): RowFault[] {
    const faults: RowFault[] = [];
    for (const rule of TRAFFIC_RULES) {
      const said = rule.inRequest?.(request, this.#traffic);
      if (said) faults.push(faultOf(rule, said));
    }
    return faults;
  }

  async inPrompt(rendering: Rendering): Promise<RowFault[]> {
    // One row's cost says nothing of the next.
    this.#context.prober.renderer.overload = undefined;
    const faults = await this.#controlTokens.faultsIn(rendering);
    for (const rule of PROMPT_RULES) {
      const found = this.#run(rule, rendering, true);
      faults.push(...(found instanceof Promise ? await found : found));
    }
    faults.push(...untracedLosses(rendering.request, (request) => valueOf(this.text(request))));
    if (this.#traffic.training) faults.push(...(await this.#inMask(rendering)));
    return faults.map((fault) => this.#discreet(fault, rendering.request));
  }

  /** Few rules need to wait, and waiting for each would be a tenth of a short row's time. */
  #run(rule: ContractRule, rendering: Rendering, own: boolean): RowFault[] | Promise<RowFault[]> {
    const probe = { request: rendering.request, result: { value: rendering }, rendering, own };
    const found = rule.inPrompt?.(rendering, this.#context, probe) ?? [];
    const placed = (faults: readonly Fault[]): RowFault[] => this.#placed(rule, rendering, faults);
    return found instanceof Promise ? found.then(placed) : placed(found);
  }

  #placed(rule: ContractRule, rendering: Rendering, faults: readonly Fault[]): RowFault[] {
    return faults.map(({ cause, message, site, repair = rule.repair }) =>
      faultOf(rule, {
        message: cause ?? message,
        detail: message,
        repair,
        line: "copy" in site ? this.#lineOf(rendering, site.range) : undefined,
      }),
    );
  }

  #lineOf({ source }: Rendering, { start }: Range): number {
    return positionAt(source.text, start).line;
  }

  async #inMask(rendering: Rendering): Promise<RowFault[]> {
    const { messages, tools, chat_template_kwargs: variables } = rendering.request;
    const last = messages.at(-1);
    const isUnclosed = last && isTrained(last) && rendering.between(messages.length - 1)?.trim() === "";
    if (isUnclosed) {
      const repair = "Print the end-of-turn token after the last reply too, and do not continue it.";
      return [
        faultOf(assistantMask, {
          message: "the last reply has no stop token, so the model never learns to stop",
          repair,
        }),
      ];
    }
    if (!this.#marking.has(rendering.source)) return [];
    if (maskFlaw(rendering, this.#context.turns)) return this.#run(assistantMask, rendering, false);
    // A mask's edges take several more renders, and depend on the kinds of turn alone.
    const kinds = messages.map((message) => [
      message["role"],
      Object.keys(message),
      typeof message["content"] === "string" && /^[\s<[]|^$/.exec(message["content"])?.[0],
    ]);
    const pattern = JSON.stringify([kinds, tools == null, stringifyJson(variables ?? null)]);
    const faults = this.#maskEdges.get(pattern) ?? (await this.#run(assistantMask, rendering, false));
    if (this.#maskEdges.size >= MOST_PATTERNS) this.#maskEdges.clear();
    this.#maskEdges.set(pattern, faults);
    return faults;
  }
}
