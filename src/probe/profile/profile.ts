import type { ChatRequest } from "../../chat/request.ts";
import type { Profile, Subject } from "../subject.ts";
import { contentFacts } from "./content.ts";
import type { Facts } from "./fact.ts";
import { promptFacts } from "./prompt.ts";
import { reasoningFacts } from "./reasoning.ts";
import { roleFacts } from "./roles.ts";
import { toolFacts } from "./tools.ts";
import { trainingFacts } from "./training.ts";
import { PROFILE_KEYS, type ProfileKey } from "./keys.ts";
import { proberOf } from "../prober.ts";
import { turnsOf } from "../turns.ts";
import { withoutServer } from "../served.ts";

export interface ProbedProfile {
  readonly profile: Profile;
  /** For each key, a conversation that shows its value. */
  readonly examples: Readonly<Record<string, ChatRequest>>;
}

/** Empty for a model with no template that parses, or one that is too costly to probe. */
export async function probeProfile(subject: Subject): Promise<ProbedProfile> {
  const prober = proberOf(subject);
  if (prober.renderer.sources.size === 0) return { profile: {}, examples: {} };
  const turns = turnsOf(prober);
  const facts: Facts<ProfileKey> = {
    ...roleFacts(prober, turns),
    ...toolFacts(prober),
    ...reasoningFacts(prober, turns),
    ...contentFacts(prober, () => proberOf(withoutServer(subject))),
    ...promptFacts(prober, turns),
    ...trainingFacts(prober, turns),
  };
  if (prober.renderer.overload) return { profile: {}, examples: {} };
  const keys = Object.keys(PROFILE_KEYS) as ProfileKey[];
  return {
    profile: Object.fromEntries(keys.map((key) => [key, facts[key].value])),
    examples: Object.fromEntries(keys.map((key) => [key, facts[key].request])),
  };
}
