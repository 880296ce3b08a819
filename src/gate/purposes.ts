import { PURPOSES, type Purpose } from "../conversation/purposes.ts";
import { ChatgateError } from "../chat/errors.ts";
import { quote } from "../jinja/visible.ts";
import { suggestion } from "../fleet/names.ts";
import type { ModelSettings } from "../fleet/config/model-settings.ts";

export interface PurposeOptions {
  /** What the model is used for, besides `chat`. A fault on a conversation that one of them needs is `high`, and blocks. */
  readonly for?: Purpose | readonly Purpose[] | undefined;
}

export function chosenPurposes(options: PurposeOptions): Purpose[] | undefined {
  if (options.for === undefined) return undefined;
  const chosen = [options.for].flat();
  const unknown = chosen.find((purpose) => !PURPOSES.includes(purpose));
  if (unknown === undefined) return PURPOSES.filter((purpose) => chosen.includes(purpose));
  throw new ChatgateError(`${quote(String(unknown))} is not a purpose. ${suggestion(String(unknown), PURPOSES)}`);
}

/** Purposes that are chosen for one run come on top of the config's. */
export function withPurposes(settings: ModelSettings, options: PurposeOptions): ModelSettings {
  return { ...settings, purposes: [...new Set([...settings.purposes, ...(chosenPurposes(options) ?? [])])] };
}
