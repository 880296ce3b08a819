import { KEYWORD_SAMPLES } from "../conversation/samples.ts";
import type { Prober } from "./prober.ts";

/** The schema keywords whose value makes no difference to a prompt that does show the parameter. */
export function lostKeywords(prober: Prober): ("type" | "required")[] {
  const usual = prober.render(KEYWORD_SAMPLES.usual);
  if (!usual?.fields.some((field) => field.kind === "schema" && usual.rangeOf(field))) return [];
  return (["type", "required"] as const).filter(
    (keyword) => prober.renderer.text(prober.spell(KEYWORD_SAMPLES[keyword])) === usual.text,
  );
}
