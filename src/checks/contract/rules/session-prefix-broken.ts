import { basename } from "node:path";
import type { ChatRequest } from "../../../chat/request.ts";
import { cacheBreak } from "../cache-break.ts";
import { failureOf, printedAt, type Context, type Fault, type Rule } from "../rule.ts";
import { editOf } from "../sessions.ts";

export const sessionPrefixBroken: Rule = {
  id: "session-prefix-broken",
  severity: "medium",
  repair: "Use a template that prints history as it was generated, or accept the cost of the cache misses in a review.",
  async inModel(context) {
    if (context.prober.renderer.sources.size === 0) return [];
    const faults: Fault[] = [];
    for (const { file, requests } of context.sessions ?? [])
      faults.push(...(await breaksIn(basename(file), requests, context)));
    return faults;
  },
};

async function breaksIn(session: string, requests: readonly ChatRequest[], context: Context): Promise<Fault[]> {
  const { prober } = context;
  const faults = new Map<string, { fault: Fault; times: number }>();
  // A review of one line of the template holds for all its breaks; one of the application's doing, only for those seen.
  const report = (fault: Fault, particular?: string): void => {
    const { fault: first, times } = faults.get(fault.key) ?? { fault, times: 0 };
    const key = particular === undefined ? first.key : `${first.key} ${particular}`;
    faults.set(fault.key, { fault: { ...first, key }, times: times + 1 });
  };
  let previous: { request: ChatRequest; text: string } | undefined;
  for (const [index, request] of requests.entries()) {
    const name = `request ${index + 1} of ${session}`;
    const text = prober.renderer.text(request);
    const earlier = previous;
    previous = text === undefined ? undefined : { request, text };
    if (text === undefined) {
      const refused = prober.send(request);
      const message = `${name} does not render: ${"refusal" in refused.result ? refused.result.refusal.message : ""}`;
      const repair = "Correct the request, or use a template that accepts it.";
      report(
        { message, repair, key: `${session} refused`, site: failureOf(refused, context), request, blocks: true },
        `${index}`,
      );
      continue;
    }
    const broken = earlier && (await cacheBreak(earlier.text, text, prober.renderer.model.tokenizer));
    const before = broken && prober.send(earlier.request).rendering;
    if (!before) continue;
    const edit = editOf(earlier.request, request);
    const range = before.siteAt(broken.offset);
    report(
      {
        message: `the prefix cache breaks at ${name}${edit ? `, which changes ${edit}` : ""}, ${broken.description}`,
        key: `${session} ${edit ? "edited" : before.source.text.slice(range.start, range.end)}`,
        site: printedAt(before, broken.offset),
        request,
        blocks: true,
        ...(edit && {
          repair:
            "Have the application only append to a conversation, and keep each conversation in a file of its own.",
        }),
      },
      edit && `${index} ${edit}`,
    );
  }
  return [...faults.values()].map(({ fault, times }) =>
    times === 1 ? fault : { ...fault, message: `${fault.message} (${times} requests in all)` },
  );
}
