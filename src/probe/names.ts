// The names of speakers, which few formats print.
import type { ChatRequest } from "../chat/request.ts";
import { asking } from "../conversation/builders.ts";
import { fieldsOf, type Field } from "../conversation/fields.ts";
import { FOLLOW_UP, QUESTION, REPLY, SYSTEM } from "../conversation/samples.ts";
import type { Prober } from "./prober.ts";
import type { Rendering } from "./rendering.ts";

const NAME = "Astrid";

const NAMED: ReadonlyMap<string | undefined, ChatRequest> = new Map([
  ["system", asking({ ...SYSTEM, name: NAME }, QUESTION)],
  ["user", asking({ ...QUESTION, name: NAME })],
  ["assistant", asking(QUESTION, { ...REPLY, name: NAME }, FOLLOW_UP)],
]);

export function printsNames(prober: Prober, role: string | undefined): boolean {
  const sample = NAMED.get(role);
  return !!sample && !!prober.render(sample)?.text.toLowerCase().includes(NAME.toLowerCase());
}

/** Where the format prints names, those that a printed message lacks. Messages of one speaker in a row may share one. */
export function lostNames(rendering: Rendering, prober: Prober): Field[] {
  const { messages } = rendering.request;
  if (!messages.some(({ role, name }) => name && role !== "tool")) return [];
  const names = fieldsOf(rendering.request).filter(({ kind, role }) => kind === "name" && printsNames(prober, role));
  const turnOf = ({ message = 0, text }: Field): number =>
    messages.findLastIndex(({ name }, index) => index < message && name !== text);
  const shown = new Set(names.filter((field) => rendering.rangeOf(field)).map(turnOf));
  return names.filter(
    (field) => field.text.trim() !== "" && rendering.messageRange(field.message ?? 0) && !shown.has(turnOf(field)),
  );
}
