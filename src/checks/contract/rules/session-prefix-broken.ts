import { basename } from "node:path";
import { stringifyJson } from "../../../chat/json.ts";
import type { ChatRequest } from "../../../chat/request.ts";
import { cacheBreak } from "../cache-break.ts";
import { failureOf, printedAt, type Context, type Fault, type Rule } from "../rule.ts";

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
  const report = (fault: Fault): void => {
    const earlier = faults.get(fault.key);
    faults.set(fault.key, { fault: earlier?.fault ?? fault, times: (earlier?.times ?? 0) + 1 });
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
      report({ message, repair, key: `${session} refused`, site: failureOf(refused, context), request, blocks: true });
      continue;
    }
    const broken = earlier && (await cacheBreak(earlier.text, text, prober.renderer.model.tokenizer));
    const before = broken && prober.send(earlier.request).rendering;
    if (!before) continue;
    const edit = editOf(earlier.request, request);
    const range = before.siteAt(broken.offset);
    report({
      message: `the prefix cache breaks at ${name}${edit ? `, which changes ${edit}` : ""}, ${broken.description}`,
      key: `${session} ${edit ? "edited" : before.source.text.slice(range.start, range.end)}`,
      site: printedAt(before, broken.offset),
      request,
      blocks: true,
      ...(edit && {
        repair: "Have the application only append to a conversation, and keep each conversation in a file of its own.",
      }),
    });
  }
  return [...faults.values()].map(({ fault, times }) =>
    times === 1 ? fault : { ...fault, message: `${fault.message} (${times} requests in all)` },
  );
}

/** What the application changed, where it did more than append. */
function editOf(before: ChatRequest, after: ChatRequest): string | undefined {
  const settings = (["tools", "documents", "chat_template_kwargs"] as const).find(
    (key) => stringifyJson(before[key] ?? null) !== stringifyJson(after[key] ?? null),
  );
  const kept = before.continue_final_message ? before.messages.slice(0, -1) : before.messages;
  const index = kept.findIndex((message, at) => stringifyJson(message) !== stringifyJson(after.messages[at] ?? null));
  return settings ?? (index === -1 ? undefined : `messages[${index}]`);
}
