import { asking, MEDIA, mediaPart, parts, say, type Medium } from "../../conversation/builders.ts";
import { withText } from "../../conversation/fields.ts";
import { RARE_SAMPLES, SAMPLES } from "../../conversation/samples.ts";
import { inDialect } from "../dialect.ts";
import type { ProfileValue } from "./keys.ts";
import { lostMedia } from "../media.ts";
import type { Prober } from "../prober.ts";
import { equivalence, fact, fidelity, ofKind, survival, type Fact } from "./fact.ts";
import { isUnserved } from "../../servers/body.ts";

/** Transformers' own form of a part is tried first, then OpenAI's. */
function media(prober: Prober, type: Medium): Fact<ProfileValue<"image">> {
  const shown = (name: string): Fact<ProfileValue<"image">> => {
    const probe = prober.probe(asking(say("user", [mediaPart(name), ...parts("What is this")])));
    const lost = probe.rendering && lostMedia(probe.rendering, prober.renderer).length > 0;
    return lost ? fact(probe, "dropped") : fidelity(probe);
  };
  const usual = shown(type);
  return usual.value === "kept" ? usual : ([shown(MEDIA[type])].find(({ value }) => value === "kept") ?? usual);
}

function outerWhitespace(prober: Prober): Fact<ProfileValue<"outer_whitespace">> {
  const probe = prober.probe(SAMPLES.padded);
  const field = probe.rendering?.fields.find(ofKind("content"));
  const range = probe.rendering?.rangeOf(field);
  if (!field || !range) return fact(probe, "not-applicable");
  // A trace loses whitespace that is split off and written again, so the prompt must tell whether each end counts.
  const counts = (shorter: string): boolean =>
    prober.renderer.text(withText(probe.request, field, shorter)) !== probe.rendering?.text;
  const isKept =
    probe.rendering?.text.slice(range.start, range.end) === field.text ||
    [field.text.slice(1), field.text.slice(0, -1)].every(counts);
  return fact(probe, isKept ? "kept" : "trimmed");
}

function prefill(prober: Prober): Fact<ProfileValue<"prefill">> {
  const probe = prober.probe(SAMPLES.prefill);
  if (!probe.rendering) return fact(probe, "rejected");
  return fact(probe, probe.rendering.text.endsWith(" ") ? "kept" : "trimmed");
}

/** `direct` is the same model with no server. */
export function contentFacts(prober: Prober, direct: () => Prober) {
  // Whether a server takes media depends on the weights and on how it was started, so then only the template can tell.
  const medium = (type: Medium): Fact<ProfileValue<"image">> => {
    const served = media(prober, type);
    return isUnserved(prober.send(served.request).result) ? media(direct(), type) : served;
  };
  const { dialect } = prober;
  const emptyContent = prober.send(inDialect(SAMPLES.result, { ...dialect, nullContent: false }));
  return {
    string_content: fidelity(prober.send(inDialect(SAMPLES.plain, { ...dialect, parts: false }))),
    text_parts: fidelity(prober.probe(SAMPLES.twoParts)),
    other_parts: fidelity(prober.probe(prober.render(SAMPLES.system) ? SAMPLES.allParts : SAMPLES.replyParts)),
    null_content: equivalence(emptyContent, prober.probe(SAMPLES.nullContent), prober.probe(SAMPLES.absentContent)),
    outer_whitespace: outerWhitespace(prober),
    image: medium("image"),
    audio: medium("audio"),
    video: medium("video"),
    documents: survival(prober.probe(RARE_SAMPLES.documents), ofKind("document")),
    prefill: prefill(prober),
  };
}
