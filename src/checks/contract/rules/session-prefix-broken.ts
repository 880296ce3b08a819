import { editOf, predecessorsOf, type Session } from "../sessions.ts";
import type { ChatRequest } from "../../../chat/request.ts";
import { cacheBreak } from "../cache-break.ts";
import { codeOf, failureOf, printedAt } from "../../../probe/blame.ts";
import type { Context, ContractSearch, Fault } from "../rule.ts";
import { SAMPLES } from "../../../conversation/samples.ts";
import { stringifyJson } from "../../../chat/json.ts";
import { defineRule } from "../../rule.ts";
import { chatml } from "../../example.ts";
import { basename } from "node:path";

const LOG = [SAMPLES.plain, SAMPLES.dialogue].map((request) => stringifyJson(request)).join("\n");
const SESSION = { config: { sessions: "log.jsonl" }, files: { "log.jsonl": LOG } };

export const sessionPrefixBroken = defineRule<ContractSearch>({
  check: "contract",
  id: "session-prefix-broken",
  severity: "medium",
  since: 1,
  finds:
    "A request in the recorded `sessions:` whose prompt does not start with the one before it in its conversation, or that cannot be read.",
  why: "The server computes the rest of that prompt again.",
  repair: "Use a template that prints history as it was generated, or accept the cost of the cache misses in a review.",
  faulty: { ...SESSION, template: chatml({ start: "{{ messages | length }}\n" }) },
  sound: { ...SESSION, template: chatml() },
  async inModel(context) {
    if (context.prober.renderer.sources.size === 0) return [];
    const faults: Fault[] = [];
    for (const session of context.sessions ?? [])
      faults.push(...unreadIn(session), ...(await breaksIn(basename(session.file), session.requests, context)));
    return faults;
  },
});

function unreadIn({ file, unreadable: causes = [] }: Session): Fault[] {
  if (causes.length === 0) return [];
  const message = `a row of ${basename(file)} is not checked${causes.length > 1 ? ` (${causes.length} in all)` : ""}: ${causes[0]}`;
  const key = `${basename(file)} unreadable ${causes.length}`;
  return [{ message, key, repair: "Correct or remove such rows.", site: { file }, since: 2, blocks: true }];
}

async function breaksIn(session: string, requests: readonly ChatRequest[], context: Context): Promise<Fault[]> {
  const { prober } = context;
  const faults = new Map<string, { fault: Fault; times: number }>();
  // A review of one line of the template holds for all its breaks; one of the application's doing, only for those seen.
  const report = (fault: Fault, particular?: string): void => {
    const { fault: first, times } = faults.get(fault.key) ?? { fault, times: 0 };
    const key = particular === undefined ? first.key : `${first.key} ${particular}`;
    faults.set(fault.key, { fault: { ...first, key }, times: times + 1 });
  };
  const predecessors = predecessorsOf(requests);
  // The first edition compared each request with the line above, so its reviews of such a log name other breaks.
  const isRegrouped = predecessors.some((earlier, index) => index > 0 && earlier !== index - 1);
  const open = new Map<number | undefined, { request: ChatRequest; text: string }>();
  for (const [index, request] of requests.entries()) {
    const name = `request ${index + 1} of ${session}`;
    const text = prober.renderer.text(request);
    const earlier = open.get(predecessors[index]);
    open.delete(predecessors[index]);
    if (text !== undefined) open.set(index, { request, text });
    if (text === undefined) {
      const refused = prober.send(request);
      const message = `${name} does not render: ${"refusal" in refused.result ? refused.result.refusal.message : ""}`;
      const repair = "Correct the request, or use a template that accepts it.";
      report(
        { message, repair, key: `${session} refused`, site: failureOf(refused, context.prober), request, blocks: true },
        `${index}`,
      );
      continue;
    }
    const broken = earlier && (await cacheBreak(earlier.text, text, prober.renderer.model.tokenizer));
    const before = broken && prober.send(earlier.request).rendering;
    if (!before) continue;
    const edit = editOf(earlier.request, request);
    const site = printedAt(before, broken.offset);
    report(
      {
        message: `the prefix cache breaks at ${name}${edit ? `, which changes ${edit}` : ""}, ${broken.description}`,
        key: `${session} ${edit ? "edited" : codeOf(before, site)}`,
        site,
        request,
        blocks: true,
        ...(isRegrouped && { since: 2 }),
        ...(edit && { repair: "Have the application only append to a conversation." }),
      },
      edit && `${index} ${edit}`,
    );
  }
  return [...faults.values()].map(({ fault, times }) =>
    times === 1 ? fault : { ...fault, message: `${fault.message} (${times} requests in all)` },
  );
}
