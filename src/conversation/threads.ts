// Sorts the requests of a log back into their conversations.
import { Float, isJsonArray, isJsonObject, type Json, type JsonObject } from "../jinja/json.ts";
import type { ChatRequest } from "../chat/request.ts";
import { listAt } from "./fields.ts";
import { functionOf, isTextPart } from "./messages.ts";

export function sameJson(a: Json | undefined, b: Json | undefined): boolean {
  if (a === b) return true;
  if (isJsonArray(a)) return isJsonArray(b) && a.length === b.length && a.every((item, at) => sameJson(item, b[at]));
  if (a instanceof Float) return b instanceof Float && a.value === b.value;
  if (!isJsonObject(a) || !isJsonObject(b)) return false;
  const [keys, others] = [Object.keys(a), Object.keys(b)];
  return keys.length === others.length && keys.every((key, at) => key === others[at] && sameJson(a[key], b[key]));
}

/** Of the open conversations that share a message, the latest so many are compared. */
const MOST_CANDIDATES = 256;

const mixed = (hash: number, value: number): number => Math.imul(hash ^ value, 16_777_619) >> 1;

function hashOf(text: string): number {
  let hash = text.length;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 16_777_619);
  return hash;
}

/** Of what was said, in full: tasks that fill one form differ only in the middle. Reasoning is no part of it. */
function gistOf({ role, content, tool_calls: calls, tool_call_id: id }: JsonObject): number {
  let hash = 1;
  const add = (text: Json | undefined): void => {
    if (typeof text !== "string" || text === "") return;
    hash = mixed(hash, hashOf(text));
  };
  add(role);
  add(id);
  add(content);
  for (const part of listAt(content)) add(isTextPart(part) ? part.text : undefined);
  for (const call of listAt(calls)) {
    add(isJsonObject(call) ? call["id"] : undefined);
    add(functionOf(call)["name"]);
  }
  return hash;
}

interface Open<Item> {
  readonly item: Item;
  readonly request: ChatRequest;
  readonly gists: readonly number[];
  /** The places of its last message and its last reply, by which it is found. */
  readonly anchors: readonly number[];
  readonly keys: readonly number[];
  readonly size: number;
}

/** Remembers the latest request of each conversation. Past `budget`, the one that has been silent longest is forgotten. */
export class Threads<Item> {
  forgotten = 0;
  readonly #byKey = new Map<number, Open<Item>[]>();
  readonly #open = new Set<Open<Item>>();
  #room: number;

  constructor(budget = Infinity) {
    this.#room = budget;
  }

  /** The item of the request that this one continues or repeats. `sizeOf` is told that first, and makes the new item. */
  follow(request: ChatRequest, make: (earlier: Item | undefined) => { item: Item; size: number }): Item {
    const gists = request.messages.map(gistOf);
    let hash = 0;
    const histories = gists.map((gist) => (hash = mixed(hash, gist)));
    const earlier = this.#extended(request, histories) ?? this.#edited(request, gists);
    if (earlier) this.#close(earlier);
    const last = gists.length - 1 - Number(Boolean(request.continue_final_message) && gists.length > 1);
    const reply = request.messages.findLastIndex(({ role }, at) => at < last && role === "assistant");
    const anchors = reply === -1 ? [last] : [last, reply];
    const keys = [...new Set([histories[last] ?? 0, ...anchors.map((at) => gists[at] ?? 0)])];
    const open = { ...make(earlier?.item), request, gists, anchors, keys };
    for (const key of keys) this.#byKey.set(key, [...(this.#byKey.get(key)?.slice(1 - MOST_CANDIDATES) ?? []), open]);
    this.#open.add(open);
    this.#room -= open.size;
    if (this.#room < 0) this.#forget();
    return open.item;
  }

  #forget(): void {
    // Many at once, since each search for the oldest passes over those that were removed.
    let count = Math.ceil(this.#open.size / 8);
    for (const oldest of this.#open) {
      if (count-- <= 0 && this.#room >= 0) break;
      this.#close(oldest);
      this.forgotten++;
    }
  }

  #close(open: Open<Item>): void {
    this.#open.delete(open);
    this.#room += open.size;
    for (const key of open.keys) {
      const others = this.#byKey.get(key)?.filter((each) => each !== open) ?? [];
      if (others.length > 0) this.#byKey.set(key, others);
      else this.#byKey.delete(key);
    }
  }

  /** The longest open request that this one starts with. Two that are equal and hold no reply are two conversations. */
  #extended(request: ChatRequest, histories: readonly number[]): Open<Item> | undefined {
    const { messages } = request;
    const hasReply = messages.some(({ role }) => role === "assistant");
    for (let at = messages.length - (hasReply ? 1 : 2); at >= 0; at--) {
      const found = this.#byKey
        .get(histories[at] ?? 0)
        ?.filter(({ anchors, keys }) => anchors[0] === at && keys[0] === histories[at]);
      if (!found?.length) continue;
      const isExact = ({ request: other }: Open<Item>): boolean =>
        sameJson(other.tools, request.tools) &&
        other.messages.every((message, index) => sameJson(message, messages[index]));
      return found.length === 1 ? found[0] : (found.find(isExact) ?? found[0]);
    }
    return undefined;
  }

  /** An application may change the system message, shorten old results or drop old turns. Most of the rest then agrees. */
  #edited({ messages }: ChatRequest, gists: readonly number[]): Open<Item> | undefined {
    const lastReply = messages.findLastIndex(({ role }) => role === "assistant");
    let best: { open: Open<Item>; score: number } | undefined;
    for (let at = lastReply - 1; at >= 0 && !best; at--) {
      for (const open of this.#byKey.get(gists[at] ?? 0) ?? []) {
        const anchor = open.anchors.find((each) => open.gists[each] === gists[at]);
        const score = anchor === undefined ? 0 : agreement(open, anchor, gists, at);
        if (score > (best?.score ?? 0)) best = { open, score };
      }
    }
    return best?.open;
  }
}

/** How many messages agree, going back from `anchor` and `at`; 0 if too few do, or the user said something else. */
function agreement({ request, gists }: Open<unknown>, anchor: number, others: readonly number[], at: number): number {
  let [same, different, otherQuestions] = [0, 0, 0];
  for (let back = 0; back <= Math.min(anchor, at); back++) {
    const role = request.messages[anchor - back]?.["role"];
    if (role === "system" || role === "developer") continue;
    if (gists[anchor - back] === others[at - back]) same++;
    else [different, otherQuestions] = [different + 1, otherQuestions + Number(role === "user")];
  }
  return same >= different && same > 3 * otherQuestions ? same : 0;
}
