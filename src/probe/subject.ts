import type { JsonObject } from "../jinja/json.ts";
import type { LoadedModel } from "../model/loaded-model.ts";
import type { Case } from "../conversation/case.ts";

/**
 * A model and how it is deployed: what every check looks at.
 * @internal
 */
export interface Subject {
  readonly model: LoadedModel;
  /** Built-in cases first. */
  readonly cases: readonly Case[];
  /** The config's `variables:`, which the deployment passes with every request. */
  readonly variables: JsonObject;
}

/** What a template does with each kind of message. Every value is a named fact. */
export type Profile = Readonly<Record<string, string>>;
