import { MISHANDLED, type Repair } from "../repair.ts";
import { SAMPLES } from "../../conversation/samples.ts";
import { hasMedia } from "../../conversation/messages.ts";
import { PARTS } from "../samples.ts";
import { Draft } from "../draft.ts";
import { keyOf, literal, replacing, when } from "../edits.ts";
import { rangesOf, valuesIn } from "../values.ts";
import { printsCalls } from "../tool-syntax.ts";
import { Trial } from "../trial.ts";
import type { ChatRequest } from "../../chat/request.ts";
import { dumpedParts } from "../../probe/spelling.ts";
import { lostFields } from "../../probe/lost.ts";

export const IS_PARTS = "m.content and m.content is not string and m.content is not mapping and m.content is iterable";
const IS_TEXT_PARTS = `${IS_PARTS} and not m.content | rejectattr('type', 'equalto', 'text') | list`;

/** With a line feed, as vLLM and llama-server join them. */
const JOINED = "m.content | map(attribute='text') | join('\\n')";

export const textParts: Repair = {
  id: "text-parts",
  purpose: "agent",
  summary: "Content given as text parts is joined into one text",
  rules: [...MISHANDLED, "field-escaped"],
  takes: ({ request, about }) =>
    request?.messages.some(({ content }) => Array.isArray(content)) === true &&
    !hasMedia(request) &&
    (about?.field ?? "content") === "content",
  shownBy: Object.values(PARTS).flat(),
  *propose({ draft, trial, faults }) {
    const joining = (test: string, roles: readonly string[]): Draft => {
      const isAll = roles.length === Object.keys(PARTS).length;
      const whose = isAll ? "" : ` of a ${roles.join(" or ")} message`;
      const named = roles.includes("system") ? [...roles, "developer"] : roles;
      const ofRoles = isAll ? "" : `m.role in [${named.map(literal).join(", ")}] and `;
      const isInstruction = roles.every((role) => role === "system" || role === "user");
      const kind = isInstruction ? "instruction" : roles.join() === "tool" ? "result" : undefined;
      return draft.adding({
        stage: "text",
        comment: `The text parts${whose} are one text.`,
        lines: ({ copy }) => when(ofRoles + test, `{%- set m = ${copy({ content: JOINED }, kind)} %}`),
      });
    };
    // Where calls are never printed, a crash is better than a prompt that lacks them.
    const takesResults = printsCalls(draft.source) || trial.text({ request: SAMPLES.resultParts }) !== undefined;
    const roles = Object.keys(PARTS)
      .filter((role) => role !== "tool" || takesResults)
      .filter((role) => PARTS[role]?.some((request) => mishandlesParts(trial, request)));
    const sets = [roles, ...roles.map((role) => [role])].filter(({ length }) => length > 0);
    for (const test of [IS_TEXT_PARTS, `${IS_TEXT_PARTS} and m.content | length > 1`])
      for (const some of sets) yield joining(test, some);
    for (const value of rangesOf(faults).flatMap((range) => valuesIn(draft, range))) {
      const code = draft.code(value);
      const isText = IS_TEXT_PARTS.replaceAll("m.content", code);
      if (takesResults && keyOf(value) === "content")
        yield draft.editing(replacing(value, `(${JOINED.replace("m.content", code)} if ${isText} else ${code})`));
    }
  },
};

function mishandlesParts({ prober }: Trial, request: ChatRequest): boolean {
  const { rendering } = prober.send(request);
  if (!rendering || dumpedParts(rendering)) return true;
  return lostFields(rendering).some(({ kind, path }) => kind === "content" && path.length > 3);
}
