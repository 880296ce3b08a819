import { spanAt } from "../../conversation/paths.ts";
import type { ChatRequest } from "../../chat/request.ts";
import type { Range } from "../../jinja/syntax/ast.ts";
import type { TemplateCopy } from "../../model/model.ts";
import type { Severity } from "../finding.ts";
import type { Probe, Prober } from "../../probe/prober.ts";
import type { Rendering } from "../../probe/rendering.ts";
import type { Turns } from "../../probe/turns.ts";

/** What the config says about how a model is used. */
export interface Deployment {
  readonly stopTokens?: readonly (string | number)[] | undefined;
  readonly training?: boolean | undefined;
  readonly sessions?: readonly { readonly file: string; readonly requests: readonly ChatRequest[] }[] | undefined;
}

/** A case or a probe, rendered. */
export interface Sample extends Probe {
  readonly name?: string;
  /** It is one of the user's own cases. */
  readonly own?: boolean;
}

export interface Context extends Deployment {
  readonly prober: Prober;
  readonly turns: Turns | undefined;
  readonly samples: readonly Sample[];
  /** Records that a part of a rule could not run. */
  readonly skip: (reason: string) => void;
}

export type Site = { readonly copy: TemplateCopy; readonly range: Range } | { readonly file: string };

export interface Fault {
  readonly message: string;
  /** Faults of one rule with the same key have one cause, and are reported once. */
  readonly key: string;
  readonly site: Site;
  readonly request?: ChatRequest;
  /** It affects the whole model, or something else that the user relies on, so it is more than a note. */
  readonly blocks?: boolean;
  /** It is a note even on the user's own case. */
  readonly harmless?: boolean;
  /** It is a mere fact of the profile, unless it shows on the user's own case. */
  readonly ownOnly?: boolean;
  readonly severity?: Severity;
  readonly repair?: string;
  readonly diff?: string;
}

type Found = readonly Fault[] | Promise<readonly Fault[]>;

export interface Rule {
  readonly id: string;
  readonly severity: Severity;
  readonly repair: string;
  /** Runs on each case and probe that renders. */
  readonly inPrompt?: (rendering: Rendering, context: Context) => Found;
  /** Runs once for each template, or set of templates that requests choose among. */
  readonly inTemplate?: (context: Context) => Found;
  /** Runs once, on the templates that are served. */
  readonly inModel?: (context: Context) => Found;
}

/** The statement that printed the character at `offset`. */
export function printedAt(rendering: Rendering, offset: number): Site {
  return { copy: rendering.copy, range: rendering.siteAt(offset) };
}

/** The expression that made the character at `offset`, which a helper macro may have printed for it. */
export function madeAt(rendering: Rendering, offset: number): Site {
  const origin = spanAt(rendering.trace.spans, offset)?.origin;
  return origin?.kind === "template" ? { copy: rendering.copy, range: origin.range } : printedAt(rendering, offset);
}

/** For what is missing from a prompt: where the template names one of `words`, or else its loop over the messages. */
export function mentionOf({ copy, source }: Rendering, ...words: readonly string[]): Site {
  return { copy, range: source.placeFor(...words) };
}

/** Where a refused request failed. */
export function failureOf({ request, result }: Probe, { prober }: Context, ...words: readonly string[]): Site {
  const copy = prober.renderer.selected(request);
  const source = copy && prober.renderer.sources.get(copy);
  if (!source) return { file: prober.renderer.model.files.path };
  return {
    copy,
    range: "refusal" in result && "range" in result.refusal ? result.refusal.range : source.placeFor(...words),
  };
}
