import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { attempt } from "../../../src/chat/attempt.ts";
import { ChatTemplate } from "../../../src/chat/chat-template.ts";
import { stringifyJson } from "../../../src/chat/json.ts";
import { CORPUS_CLOCK, CORPUS_TOKENS } from "../../support/corpus.js";
import { references } from "../../support/references.js";

export const OPTIONS = { now: CORPUS_CLOCK };
export const compile = (source) => new ChatTemplate(source, { specialTokens: CORPUS_TOKENS });

/** A refusal as plain data. Any other exception is a fault of ours, and is thrown. */
export function outcome(render) {
  const { value, refusal } = attempt(render);
  return refusal ? { error: refusal.kind ?? "request", message: refusal.message } : value;
}

export function ourAnswer({ source, request }) {
  return outcome(() => {
    const template = compile(source);
    const text = template.render(request, OPTIONS);
    const generations = source.includes("generation") ? template.trace(request, OPTIONS).generations : [];
    return { text, generations: generations.map(({ start, end }) => [start, end]) };
  });
}

export function referenceAnswers(cases, python = references.baselinePython) {
  const output = execFileSync(python, [join(import.meta.dirname, "reference.py")], {
    input: cases.map(({ source, request }) => `${stringifyJson({ source, request })}\n`).join(""),
    env: { ...process.env, TRANSFORMERS_VERBOSITY: "error" },
    maxBuffer: Infinity,
  });
  const lines = output.toString().trimEnd().split("\n");
  return lines.map((line) => JSON.parse(line));
}

/** Endless recursion fails in Python as well, so that limit is compared like any other failure. */
export const isRefusedByName = ({ error, message }) =>
  error === "unsupported" || (error === "limit" && !message.includes("macro calls"));

/** Both give the same text, or both fail; and when the template itself raises, with the same message. */
export function agrees(ours, theirs) {
  if (!ours.error) return ours.text === theirs.text && isDeepStrictEqual(ours.generations, theirs.generations);
  if (ours.error !== "raised" && theirs.error !== "TemplateError") return theirs.error !== undefined;
  return ours.error === "raised" && theirs.error === "TemplateError" && ours.message === theirs.message;
}

export function compareWithReference(cases, python) {
  const answered = cases.map((each) => ({ ...each, ours: ourAnswer(each) }));
  const compared = answered.filter(({ ours }) => !isRefusedByName(ours));
  const rows = referenceAnswers(compared, python).map((theirs, index) => ({ ...compared[index], theirs }));
  return {
    rendered: rows.filter(({ theirs }) => !theirs.error).length,
    refused: answered.filter(({ ours }) => isRefusedByName(ours)),
    differences: rows.filter(({ ours, theirs }) => !agrees(ours, theirs)),
  };
}
