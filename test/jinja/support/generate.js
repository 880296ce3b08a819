import fc from "fast-check";
import { pythonFloat } from "../../../src/chat/json.ts";
import { orderedObject } from "../../../src/jinja/json.ts";
import { GRAMMAR } from "./grammar.js";

const MAX_DEPTH = 6;

function expand(rule, draw, depth) {
  const choices = GRAMMAR[rule];
  const tooDeep = depth > MAX_DEPTH + draw(3) && choices.some((choice) => choice.includes("«"));
  return choices[tooDeep ? 0 : draw(choices.length)].replaceAll(/«(.+?)»/g, (_, inner) =>
    expand(inner, draw, depth + 1),
  );
}

/** Gives `build` a function that draws an index below its argument. */
const drawing = (build) =>
  fc
    .noBias(fc.infiniteStream(fc.nat(), { noHistory: true }))
    .map((numbers) => build((count) => numbers.next().value % count));

const fromRule = (rule) => drawing((draw) => expand(rule, draw, 0));

const SPLINTERS =
  String.raw`{{ }} {% %} {# #} - + ' " \ ( ) [ ] { } , : . | ~ * ** = == ! 0 1. e _ é if else not is in and end raw for set`.split(
    " ",
  );

/** A few random edits, which mostly leave a template that does not parse. */
export const damaged = (sources) =>
  sources.chain((source) =>
    drawing((draw) => {
      const parts = source.match(/\w+|\s+|[^]/gu) ?? [];
      for (let edits = 1 + draw(2); edits > 0; edits--) {
        const inserted = [[], [SPLINTERS[draw(SPLINTERS.length)]], [" "], ["\n"], [parts[draw(parts.length || 1)]]][
          draw(5)
        ];
        parts.splice(draw(parts.length + 1), draw(2), ...inserted);
      }
      return parts.join("");
    }),
  );

export const expressionTemplates = fromRule("expressionTemplate");
export const statementTemplates = fromRule("statementTemplate");
export const templates = fc.oneof(expressionTemplates, statementTemplates);

const PIECES = [
  "Hi",
  "a b",
  " ",
  "\n",
  "\n\n",
  "\t",
  "é",
  "Қазақ",
  "😀",
  "\u00a0",
  "\x1f",
  '"',
  "'",
  "\\",
  "<think>",
  "</think>",
  "<&>",
  "{{",
  "%s",
  "10",
];
const text = fc.string({ unit: fc.constantFrom(...PIECES), maxLength: 6 });
const float = fc.double({ noNaN: true, noDefaultInfinity: true }).map(pythonFloat);
const objectOf = (value) =>
  fc.array(fc.tuple(fc.constantFrom("z", "10", "2", "items", "type", "é"), value), { maxLength: 3 }).map(orderedObject);
const { json } = fc.letrec((tie) => ({
  json: fc.oneof(
    { maxDepth: 2 },
    text,
    fc.constantFrom(null, true, 0, pythonFloat(1), 2n ** 70n),
    fc.integer(),
    float,
    fc.array(tie("json"), { maxLength: 3 }),
    objectOf(tie("json")),
  ),
}));

const name = fc.constantFrom("get_weather", "search");
const constant = fc.constant;
const part = fc.oneof(fc.record({ type: constant("text"), text }), constant({ type: "image" }));
const content = fc.oneof({ arbitrary: text, weight: 8 }, { arbitrary: fc.array(part, { maxLength: 2 }), weight: 1 });
const call = fc.record({
  id: constant("call00001"),
  type: constant("function"),
  function: fc.record({ name, arguments: objectOf(json) }),
});
const user = fc.record({ role: constant("user"), content });
const assistant = fc.record(
  { role: constant("assistant"), content, reasoning_content: text },
  { requiredKeys: ["role", "content"] },
);
const calling = fc.record({
  role: constant("assistant"),
  content: fc.option(text),
  tool_calls: fc.array(call, { minLength: 1, maxLength: 2 }),
});
const result = fc.record({ role: constant("tool"), tool_call_id: constant("call00001"), name, content: text });
const turn = fc.oneof(
  fc.tuple(user, assistant),
  fc.tuple(user, calling, result, assistant),
  fc.tuple(user, calling, result),
  fc.tuple(user),
);
const property = fc.record(
  {
    type: fc.constantFrom("string", "number", "array", "object", ["string", "null"]),
    description: text,
    default: json,
    enum: fc.array(text, { maxLength: 2 }),
  },
  { requiredKeys: ["type", "description"] },
);
const tool = fc.record({
  type: constant("function"),
  function: fc.record({
    name,
    description: text,
    parameters: fc.record({ type: constant("object"), properties: objectOf(property), required: constant(["z"]) }),
  }),
});

/** The variables that the grammar reads. */
const variables = fc.record(
  {
    s: text,
    n: fc.integer({ min: -3, max: 9 }),
    f: float,
    d: objectOf(json),
    xs: fc.array(fc.record({ r: fc.constantFrom("u", "A", "a"), n: fc.nat(3) }), { minLength: 1, maxLength: 4 }),
    a: json,
    b: text,
    enable_thinking: fc.boolean(),
  },
  { requiredKeys: ["s", "n", "f", "d", "xs"] },
);

export const requests = fc
  .tuple(
    fc.array(fc.record({ role: constant("system"), content }), { maxLength: 1 }),
    fc.array(turn, { minLength: 1, maxLength: 3 }),
    fc.option(fc.array(tool, { maxLength: 2 })),
    fc.boolean(),
    variables,
  )
  .map(([system, turns, tools, prompt, kwargs]) => ({
    messages: [...system, ...turns.flat()],
    tools,
    add_generation_prompt: prompt,
    chat_template_kwargs: kwargs,
  }));

export const prefillRequests = fc
  .tuple(requests, fc.constantFrom(true, true, "reasoning_content"))
  .map(([request, field]) => ({ ...request, add_generation_prompt: false, continue_final_message: field }));

export const cases = (sources, conversations = requests) => fc.record({ source: sources, request: conversations });
