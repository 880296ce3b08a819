import type { ChatRequest } from "../chat/request.ts";
import type { Field } from "../conversation/fields.ts";
import type { Rendering } from "./rendering.ts";

/** A call's arguments go with the call, and a tool's parameters with the tool. */
const ownerOf = ({ path }: Field): string => path.slice(0, path[0] === "tools" ? 2 : 4).join();

const lastUserOf = ({ messages }: ChatRequest): number => messages.findLastIndex(({ role }) => role === "user");

/** The messages whose reasoning is printed, under any of its names. */
export function reasonedIn(rendering: Rendering | undefined): Set<number | undefined> {
  const printed = rendering?.fields.filter((field) => field.kind === "reasoning" && rendering.rangeOf(field));
  return new Set(printed?.map(({ message }) => message));
}

/** What never reaches the prompt, but for the parts of a lost call or tool, and the reasoning of earlier turns. */
export function lostFields(rendering: Rendering): Field[] {
  const lost = rendering.fields.filter((field) => !rendering.rangeOf(field) && rendering.fate(field) === "lost");
  if (lost.length === 0) return lost;
  const wholes = new Set(lost.filter(({ kind }) => kind === "call" || kind === "tool").map(ownerOf));
  const [lastUser, reasoned] = [lastUserOf(rendering.request), reasonedIn(rendering)];
  return lost.filter((field) => {
    if (field.kind === "reasoning") return (field.message ?? 0) > lastUser && !reasoned.has(field.message);
    return (field.kind !== "argument" && field.kind !== "schema") || !wholes.has(ownerOf(field));
  });
}
