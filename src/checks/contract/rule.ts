import type { Session } from "./sessions.ts";
import type { ChatRequest } from "../../chat/request.ts";
import type { About, Severity } from "../finding.ts";
import type { Probe, Prober } from "../../probe/prober.ts";
import type { Rendering } from "../../probe/rendering.ts";
import type { Turns } from "../../probe/turns.ts";
import type { Edition } from "../../edition.ts";
import type { Site } from "../../probe/blame.ts";
import type { Rule } from "../rule.ts";
import type { Purpose } from "../../conversation/purposes.ts";
import type { RequiredProbe } from "../../probe/required.ts";

/** What the config says about how a model is used. */
export interface Deployment {
  readonly stopTokens?: readonly (string | number)[] | undefined;
  /** Besides `chat`. */
  readonly purposes?: readonly Purpose[] | undefined;
  /** The first release's spelling of the purpose `training`. */
  readonly training?: boolean | undefined;
  readonly sessions?: readonly Session[] | undefined;
}

/** A case or a sample, rendered. */
export interface NamedProbe extends Probe, Partial<Omit<RequiredProbe, keyof Probe>> {
  readonly name?: string;
  /** It is one of the user's own cases. */
  readonly own?: boolean;
}

export interface Context extends Deployment {
  readonly prober: Prober;
  readonly turns: Turns | undefined;
  readonly samples: readonly NamedProbe[];
  /** Behind a server, the same without it. */
  readonly direct?: Context | undefined;
  /** Records that a part of a rule could not run. */
  readonly skip: (reason: string) => void;
}

export interface Fault {
  readonly message: string;
  /** The message without what differs between conversations that share the fault. */
  readonly cause?: string;
  /** Where an older rule newly finds this, or newly blocks on it. */
  readonly since?: Edition;
  /** Faults of one rule with the same key have one cause, and are reported once. */
  readonly key: string;
  readonly site: Site;
  readonly about?: About;
  readonly request?: ChatRequest;
  /** It affects the whole model, or something else that the user relies on, so it is more than a note. */
  readonly blocks?: boolean;
  /** The purpose that needs `request`, for a fault that was not found by `inPrompt`. */
  readonly purpose?: Purpose | undefined;
  /** It is a note even on a conversation that must work. */
  readonly harmless?: boolean;
  /** Models are trained on such prompts too, so no purpose blocks on it. */
  readonly mayBeMeant?: boolean;
  /** It is a mere fact of the profile, unless it shows on the user's own case. */
  readonly ownOnly?: boolean;
  readonly severity?: Severity;
  readonly repair?: string;
  readonly diff?: string;
}

type Found = readonly Fault[] | Promise<readonly Fault[]>;

export type ContractRule = Rule & ContractSearch;

export interface ContractSearch {
  /** With such a fault nothing else can be checked. */
  readonly fatal?: true;
  /** Runs on each case and probe that renders. */
  readonly inPrompt?: (rendering: Rendering, context: Context, probe: NamedProbe) => Found;
  /** Runs once for each template, or set of templates that requests choose among. */
  readonly inTemplate?: (context: Context) => Found;
  /** Runs once, on the templates that are served. */
  readonly inModel?: (context: Context) => Found;
}
