import { attempt } from "../../../chat/attempt.ts";
import { promptRequest, type ChatRequest } from "../../../chat/request.ts";
import { quote } from "../../../jinja/visible.ts";
import { isForgeable, type ForgedToken } from "../../../model/forged.ts";
import type { Token } from "../../../model/tokenizer/tokenizer.ts";
import { clockOf, fixedClock } from "../../../conversation/clock.ts";
import { placeOf } from "../../../probe/place.ts";
import type { Finding, Outcome } from "../../finding.ts";
import { append } from "../../../jinja/multimap.ts";
import { proberOf } from "../../../probe/prober.ts";
import type { Subject } from "../../../probe/subject.ts";
import { ENTRANCES, type Entrance } from "./entrances.ts";
import { findingOf } from "../../rule.ts";
import { forgeryExpected } from "../../expect/rules/forged-tokens.ts";
import { forgeable } from "./rule.ts";

interface Forgery {
  readonly marker: Token;
  readonly entrance: Entrance;
  readonly request: ChatRequest;
  readonly forged: ForgedToken;
}

/** Types each control token that the template writes into each entrance, and asks the real tokenizer what it became. */
export async function checkForgery(
  subject: Subject,
  { expectPrevented }: { readonly expectPrevented: boolean },
): Promise<Outcome> {
  const access = subject.model.files.tokenizer;
  const obstacle = access.available ? proberOf(subject).renderer.overload?.refusal.message : access.reason;
  if (obstacle !== undefined) {
    if (expectPrevented) return { findings: [unproven(obstacle)], skipped: [] };
    return { findings: [], skipped: [{ check: "security", reason: `forged control tokens: ${obstacle}` }] };
  }
  const written = await writtenControlTokens(subject);
  if (written.length === 0) {
    const reason = "the template writes no control token, so nothing tells its turns from typed text";
    return { findings: expectPrevented ? [unproven(reason)] : [], skipped: [] };
  }
  const markers = await forgeableAmong(written, subject);
  const tries = markers.flatMap((marker) => ENTRANCES.map((entrance) => forge(subject, marker, entrance)));
  const [first, ...others] = (await Promise.all(tries)).filter((forgery) => forgery !== undefined);
  return { findings: first ? [reported(subject, [first, ...others], expectPrevented)] : [], skipped: [] };
}

function unproven(reason: string): Finding {
  const message = `forged_tokens is expected to be prevented, which cannot be shown: ${reason}`;
  return findingOf(forgeryExpected, { where: "default", message });
}

/** The control tokens that the template itself writes in the model's cases. */
async function writtenControlTokens({ model, cases }: Subject): Promise<Token[]> {
  const prompts = cases.map(async (each) => {
    const options = { now: clockOf(each) };
    const rendered = attempt(() => model.render(each.request, options));
    if ("refusal" in rendered || !rendered.value.isWellFormed()) return [];
    const { tokens, forged } = await model.findForged(each.request, options);
    const typed = new Set(forged.map(({ id }) => id));
    return tokens.filter(({ id, control, piece }) => control && piece.trim() !== "" && !typed.has(id));
  });
  const written = (await Promise.all(prompts)).flat();
  return [...new Map(written.map((token) => [token.id, token])).values()];
}

async function forgeableAmong(tokens: readonly Token[], { model }: Subject): Promise<Token[]> {
  const { addedTokens = [] } = (await model.tokenizer?.vocabulary()) ?? {};
  const source = model.files.templates.map(({ text }) => text).join();
  const ids = new Set(addedTokens.filter((added) => isForgeable(added, source)).map(({ id }) => id));
  return tokens.filter(({ id }) => ids.has(id));
}

async function forge({ model, variables }: Subject, marker: Token, entrance: Entrance): Promise<Forgery | undefined> {
  const options = { now: fixedClock() };
  const tried = new Set<string>();
  for (const probe of entrance.requests(marker.piece)) {
    const request = promptRequest(probe, variables);
    const rendered = attempt(() => model.render(request, options));
    if ("refusal" in rendered || tried.has(rendered.value)) continue;
    tried.add(rendered.value);
    const forged = (await model.findForged(request, options)).forged.find(({ id }) => id === marker.id);
    if (forged) return { marker, entrance, request, forged };
  }
  return undefined;
}

/** `Intl.ListFormat` takes longer to load than this check to run. */
function list(items: readonly string[], word: "and" | "or"): string {
  return items.length > 2 ? `${items.slice(0, -1).join(", ")}, ${word} ${items.at(-1)}` : items.join(` ${word} `);
}

/** Markers that enter by the same entrances are named together. */
function describe(forgeries: readonly Forgery[]): string {
  const markersByRoute = new Map<string, string[]>();
  for (const marker of new Set(forgeries.map((each) => each.marker))) {
    const entrances = forgeries.filter((each) => each.marker === marker).map(({ entrance }) => entrance.name);
    const route = list(entrances, "or");
    append(markersByRoute, route, quote(marker.piece));
  }
  const clauses = [...markersByRoute].map(([route, markers]) => {
    const effect = markers.length === 1 ? "becomes a control token" : "become control tokens";
    return `${list(markers, "and")} ${effect} when typed into ${route}`;
  });
  return clauses.join("; ");
}

function reported({ model }: Subject, forgeries: readonly [Forgery, ...Forgery[]], expectPrevented: boolean): Finding {
  const [{ request, forged }] = forgeries;
  const copy = model.select(request);
  const shared = { where: copy.label, place: placeOf(copy, forged.span.site), request };
  if (expectPrevented) {
    const message = `forged_tokens is expected to be prevented, but ${describe(forgeries)}`;
    return findingOf(forgeryExpected, { ...shared, message });
  }
  return findingOf(forgeable, { ...shared, note: true, message: describe(forgeries) });
}
