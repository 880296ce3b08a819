import type { ChatRequest } from "../chat/request.ts";
import { stringifyJson } from "../chat/json.ts";
import { coveringCases } from "../explore/coverage/covering-cases.ts";
import { requiredProbes } from "../probe/required.ts";
import { conversing, withoutServer } from "../probe/served.ts";
import { AGENT_SAMPLES } from "./samples.ts";
import { REPAIRS } from "./repairs.ts";
import type { Conversation, Trial } from "./trial.ts";
import { samplesOf } from "./repair.ts";

/** What the proof holds on: our samples as written and in the template's dialect, the cases, and those that cover its branches. */
export function proofConversations(trial: Trial): Conversation[] {
  const { prober, subject } = trial;
  const written: ChatRequest[] = [...REPAIRS.flatMap((repair) => samplesOf(repair, trial)), ...AGENT_SAMPLES];
  const probed = [...requiredProbes(prober, ["agent", "training"]), ...prober.all()].map(({ request }) => request);
  const all: Conversation[] = [
    ...[...trial.training.all, ...written, ...probed].map((request) => ({ request })),
    ...conversing(subject).cases,
    ...coveringCases(withoutServer(subject)),
  ];
  const seen = new Set<string>();
  return all.filter(({ request, now }) => {
    const key = stringifyJson([request, now ?? null]);
    return !seen.has(key) && seen.add(key);
  });
}
