// Generation blocks put around a stretch of a captured turn's text, which leaves the template's own statements alone.
import { stringifyJson } from "../chat/json.ts";
import type { JsonObject } from "../jinja/json.ts";
import { PRINT_TURN, TURN, type Capture } from "./captured-turn.ts";
import { choice } from "./choice.ts";
import type { Draft } from "./draft.ts";
import { literal, nested } from "./edits.ts";
import type { Edges, Header } from "./reply-edges.ts";

/** An offset into the turn, and the lines that find it. */
interface Cut {
  readonly finding: readonly string[];
  readonly at: string;
}

const UNCUT: Cut = { finding: [], at: "" };

const marked = (text: string): string => `{%- generation %}{{- ${text} }}{%- endgeneration %}`;
const isReply = ({ item }: Capture): string => `${item}.role == 'assistant'`;

export const withWholeTurns = (capture: Capture): Draft => printing(capture, UNCUT, UNCUT, {});

/** The tests on a reply that its header may depend on, each with whether it holds. */
type Traits = (reply: JsonObject) => [test: string, holds: unknown][];

/**
 * The header is found by what is known of the message, or by reading the turn. That is surer, but it looks for a marker
 * in the conversation's text, which a security scan may want reviewed. The `last` resort asks only the reply's own text.
 */
export function cutTurns(
  capture: Capture,
  edges: Edges,
  reasoningFields: readonly string[],
): Record<"usual" | "last", Draft[]> {
  const { item } = capture;
  const { trailing, headers } = edges;
  const stripped = { finding: [`{%- set turn_end = ${TURN}.rstrip() | length %}`], at: "turn_end" };
  const ends = trailing === 0 ? [UNCUT] : [...(trailing === 1 ? [{ finding: [], at: "-1" }] : []), stripped];
  const from = (...starts: Cut[]): Draft[] =>
    starts.flatMap((start) => ends.map((end) => printing(capture, start, end, edges)));
  const fields: Traits = (reply) => [
    [`${item}.tool_calls`, reply["tool_calls"]],
    [reasoningFields.map((field) => `${item}.${field}`).join(" or "), reasoningFields.some((field) => reply[field])],
  ];
  const withText: Traits = (reply) => [
    ...fields(reply),
    ...["<think>", "</think>"].map((marker): [string, boolean] => [
      `${literal(marker)} in (${item}.content or '')`,
      stringifyJson(reply).includes(marker),
    ]),
  ];
  return {
    usual: from(byMessage(capture, headers, fields), byText(headers)),
    last: from(byMessage(capture, [...headers, ...edges.oddHeaders], withText)),
  };
}

function printing(capture: Capture, start: Cut, end: Cut, { stops, results }: Partial<Edges>): Draft {
  const written = start.at + end.at === "" ? TURN : `${TURN}[${start.at}:${end.at}]`;
  return capture.printing([
    "{#- The model writes what follows the generation prompt, up to its stop token. #}",
    ...start.finding,
    `{%- if ${isReply(capture)} %}`,
    ...nested([
      ...end.finding,
      ...(start.at === "" ? [] : [`{{- ${TURN}[:${start.at}] }}`]),
      ...(results ? aroundResults(written, results) : [marked(written)]),
      ...(end.at === "" ? [] : [`{{- ${TURN}[${end.at}:] }}`]),
    ]),
    ...(stops ? afterReply(capture, stops) : []),
    "{%- else %}",
    ...nested([PRINT_TURN]),
    "{%- endif %}",
  ]);
}

function afterReply({ item, follows }: Capture, { reply, call }: NonNullable<Edges["stops"]>): string[] {
  const stop = `${literal(call)} if ${item}.role == 'tool' else ${literal(reply)}`;
  return [
    `{%- elif ${follows("assistant")}${call === "" ? ` and ${item}.role != 'tool'` : ""} %}`,
    ...nested([
      "{#- The model stops by opening the next turn. #}",
      `{%- set turn_stop = (${stop}) | length %}`,
      marked(`${TURN}[:turn_stop]`),
      `{{- ${TURN}[turn_stop:] }}`,
    ]),
  ];
}

function aroundResults(written: string, { opener, closer }: NonNullable<Edges["results"]>): string[] {
  return [
    `{%- set written = ${written} %}`,
    `{%- if ${literal(opener)} in written and ${literal(closer)} in written %}`,
    ...nested([
      "{#- It stops by opening the first result, and goes on after the last. #}",
      `{%- set calls_end = (written.split(${literal(opener)})[0] + ${literal(opener)}) | length %}`,
      `{%- set results_end = written | length - written.split(${literal(closer)})[-1] | length %}`,
      marked("written[:calls_end]"),
      "{{- written[calls_end:results_end] }}",
      `{%- if written[results_end:] %}${marked("written[results_end:]")}{%- endif %}`,
    ]),
    "{%- else %}",
    ...nested([marked("written")]),
    "{%- endif %}",
  ];
}

function byMessage(capture: Capture, headers: readonly Header[], traitsOf: Traits): Cut {
  const header = choice(
    headers.map(({ text, mode, reply, follows }) => ({
      value: literal(text),
      holds: [
        mode.test,
        follows === "user" ? undefined : capture.follows(follows),
        ...traitsOf(reply).map(([test, holds]) => (holds ? test : undefined)),
      ],
    })),
  );
  if (header === "''") return UNCUT;
  return { finding: [`{%- set turn_start = (${header} if ${isReply(capture)} else '') | length %}`], at: "turn_start" };
}

/** After the longest header of its mode that the turn starts with. */
function byText(headers: readonly Header[]): Cut {
  const leads = choice(
    [...new Set(headers.map(({ mode }) => mode))].map((mode) => {
      const texts = new Set(headers.flatMap((each) => (each.mode === mode && each.text) || []));
      const sorted = [...texts].toSorted((a, b) => a.length - b.length);
      return { holds: [mode.test], value: `[${sorted.map(literal).join(", ")}]` };
    }),
  );
  if (leads === "[]") return UNCUT;
  return {
    finding: [
      "{%- set turn_cut = namespace(start=0) %}",
      `{%- set turn_headers = ${leads} %}`,
      `{%- for header in turn_headers if ${TURN}.startswith(header) %}`,
      "    {%- set turn_cut.start = header | length %}",
      "{%- endfor %}",
    ],
    at: "turn_cut.start",
  };
}
