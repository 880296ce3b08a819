// The conversations that templates are probed and searched with. Their texts differ, so that a reader can follow each one.
import {
  asking,
  assistant,
  calling,
  described,
  objectSchema,
  parts,
  say,
  system,
  textPart,
  toolCall,
  toolDefinition,
  user,
} from "./builders.ts";
import type { ChatRequest } from "../chat/request.ts";
import type { Json, JsonObject } from "../jinja/json.ts";

export const TOOL = toolDefinition(
  "find_train",
  "Look up the next train",
  objectSchema({ station: described("string", "Where it leaves") }),
);
const BOOK = toolDefinition("book_seat", "Reserve a seat", objectSchema({ coach: described("string", "Which coach") }));
export const TOOLS = Object.freeze([TOOL, BOOK]);

export const withTools = (request: ChatRequest, tools = TOOLS): ChatRequest => ({ ...request, tools });

// Ids are nine letters and digits, which is all that some templates accept.
export const finding = (values: Json, id = "find00001"): JsonObject => toolCall(id, "find_train", values);
export const found = (content: Json, id = "find00001"): JsonObject =>
  say("tool", content, { name: "find_train", tool_call_id: id });

export const QUESTION_TEXT = "When does the next train leave";
export const REPLY_TEXT = "It leaves at noon";
export const QUESTION = user(QUESTION_TEXT);
export const REPLY = assistant(REPLY_TEXT);
export const FOLLOW_UP = user("Is there a later one");
export const TOOL_CALL = finding({ station: "Lund" });
export const CALL = calling(TOOL_CALL);
export const RESULT = found("Platform four");
export const THOUGHT = "Timetables will tell";
export const SYSTEM = system("Keep answers short");
const LATER_SYSTEM = system("Use a formal tone");
const SPOKEN_CALL = { ...CALL, content: "Let me look" };
const SECOND_CALL = toolCall("book00002", "book_seat", { coach: "Quiet" });
const SECOND_RESULT = say("tool", "Seat nineteen", { name: "book_seat", tool_call_id: "book00002" });
const LONG_ID = "call_7f3a9c1e5b2d4a6f8e0c1b3d";

/** Everything that JSON, HTML and Python escape, and text that is not ASCII or not composed. */
const AWKWARD = `Say "hi" & it's 1 < 2 > 0 in C:\\new\nZürich  e\u0301 Қала 東京 🚆 end`;
const ONE_LINE = `The "next" one & it's < 9 in Zürich, Қала or 東京`;

export const reasoned = (message: JsonObject, text = THOUGHT): JsonObject => ({ ...message, reasoning_content: text });
export const roundTrip = (turn: JsonObject, result = RESULT): ChatRequest => withTools(asking(QUESTION, turn, result));
const offering = (...tools: JsonObject[]): ChatRequest => withTools(asking(QUESTION), tools);
const planning = (parameters: JsonObject | undefined): ChatRequest =>
  offering(toolDefinition("plan_trip", "Plan a trip", parameters));
const continuing = (content: string): ChatRequest => ({
  messages: [QUESTION, assistant(content)],
  continue_final_message: true,
});

const ROUNDS = Array.from({ length: 12 }, (_, index) => [
  user(`Question ${index + 1}`),
  assistant(`Answer ${index + 1}`),
]).flat();

/** Tool schemas that are valid, and that templates which walk a schema often get wrong. */
export const SCHEMA_SAMPLES = {
  keywordNames: planning(
    objectSchema({
      type: described("string", "Kind of ticket"),
      description: described("string", "Note for the guard"),
      properties: described("string", "Extras on board"),
      required: described("boolean", "Whether it must run"),
    }),
  ),
  methodNames: planning(
    objectSchema({
      items: described("string", "Luggage"),
      keys: described("string", "Locker numbers"),
      get: described("string", "What to fetch"),
    }),
  ),
  nestedSchema: planning(
    objectSchema({
      fare: described("string", "Class of travel", { enum: ["saver", "flexible"] }),
      traveller: objectSchema({ age: described("integer", "Years of age") }, { description: "Who travels" }),
      stops: described("array", "Places to pass", {
        items: objectSchema({ town: described("string", "Name of the town") }),
      }),
    }),
  ),
  listedTypes: planning(objectSchema({ via: described(["string", "null"], "Where to change") })),
  unionSchema: planning(
    objectSchema(
      {
        day: { description: "When to go", anyOf: [{ type: "string", enum: ["today"] }, { type: "null" }] },
        seat: { $ref: "#/$defs/Seat" },
      },
      { $defs: { Seat: objectSchema({ row: described("integer", "Row number") }) } },
    ),
  ),
  bareSchema: offering(
    toolDefinition("plan_trip", undefined, { type: "object", properties: { via: { type: "string" } } }),
  ),
  emptySchema: planning({ type: "object", properties: {} }),
  noSchema: planning(undefined),
} satisfies Record<string, ChatRequest>;

const varied = (via: JsonObject, more: JsonObject = {}): ChatRequest =>
  planning(objectSchema({ via: described("string", "Where to change", via) }, more));

/** Keywords have no text of their own to trace, so each is varied in one of these. */
export const KEYWORD_SAMPLES = {
  usual: varied({}),
  type: varied({ type: "integer" }),
  required: varied({}, { required: [] }),
};

/** Simplest first: a fault is reported on the first that shows it. */
export const SAMPLES = {
  plain: asking(QUESTION),
  unprompted: { messages: [QUESTION] },
  finished: { messages: [QUESTION, REPLY] },
  dialogue: asking(QUESTION, REPLY, FOLLOW_UP),
  system: asking(SYSTEM, QUESTION),
  systemDialogue: asking(SYSTEM, QUESTION, REPLY, FOLLOW_UP),
  systemFinished: { messages: [SYSTEM, QUESTION, REPLY] },
  severalSystems: asking(SYSTEM, LATER_SYSTEM, QUESTION),
  lateSystem: asking(SYSTEM, QUESTION, REPLY, LATER_SYSTEM, FOLLOW_UP),
  onlyLateSystem: asking(QUESTION, REPLY, LATER_SYSTEM, FOLLOW_UP),
  developer: asking({ ...SYSTEM, role: "developer" }, QUESTION),
  consecutiveUsers: asking(QUESTION, FOLLOW_UP),
  assistantFirst: asking(assistant("Welcome aboard"), QUESTION),
  long: asking(...ROUNDS, QUESTION),
  longText: asking(user(`${"The train is late. ".repeat(500)}Why`)),
  awkwardText: asking(system(AWKWARD), user(AWKWARD), assistant(AWKWARD), FOLLOW_UP),
  padded: asking(user(" Any trains \n")),
  onePart: asking(user(parts("Any trains"))),
  twoParts: asking(user(parts("Any trains", "Or a bus"))),
  allParts: asking(system(parts("Be brief")), QUESTION, assistant(parts("At noon")), FOLLOW_UP),
  replyParts: asking(QUESTION, assistant(parts("At noon")), FOLLOW_UP),
  prefill: continuing("It leaves at "),
  prefillAfterThought: continuing(`<think>${THOUGHT}</think>It leaves at`),

  tools: offering(...TOOLS),
  systemWithTools: withTools(asking(SYSTEM, QUESTION)),
  toolsInDialogue: withTools(asking(QUESTION, REPLY, FOLLOW_UP)),
  noTools: offering(),
  awkwardTool: offering(toolDefinition("plan_trip", ONE_LINE, objectSchema({ via: described("string", ONE_LINE) }))),
  call: withTools({ messages: [QUESTION, CALL] }),
  result: roundTrip(CALL),
  answered: withTools(asking(QUESTION, CALL, RESULT, REPLY, FOLLOW_UP)),
  systemResult: withTools(asking(SYSTEM, QUESTION, CALL, RESULT)),
  spokenCall: roundTrip(SPOKEN_CALL),
  earlierSpokenCall: withTools(asking(QUESTION, SPOKEN_CALL, RESULT, REPLY, FOLLOW_UP)),
  parallelCalls: withTools(asking(QUESTION, calling(finding({ station: "Lund" }), SECOND_CALL), RESULT, SECOND_RESULT)),
  toolLoop: withTools(asking(QUESTION, CALL, RESULT, calling(SECOND_CALL), SECOND_RESULT, REPLY, FOLLOW_UP)),
  longId: roundTrip(calling(finding({ station: "Lund" }, LONG_ID)), found("Platform four", LONG_ID)),
  typedArguments: roundTrip(calling(finding({ direct: true, sleeper: false, via: null, changes: 0, fare: 2.5 }))),
  nestedArguments: roundTrip(calling(finding({ stops: ["Ystad", "Malmo"], seat: { side: "window", table: true } }))),
  awkwardArguments: roundTrip(calling(finding({ station: AWKWARD }))),
  noArguments: roundTrip(calling(finding({}))),
  stringArguments: roundTrip(calling(finding('{"station": "Lund"}'))),
  awkwardResult: roundTrip(CALL, found(AWKWARD)),
  resultParts: roundTrip(CALL, found(parts("Platform four"))),
  resultObject: roundTrip(CALL, found({ platform: "Zürich four", late: false })),
  nullContent: roundTrip({ ...CALL, content: null }),
  absentContent: roundTrip({ ...CALL, content: undefined }),
  emptyCalls: asking(QUESTION, { ...REPLY, tool_calls: [] }, FOLLOW_UP),
  nullCalls: asking(QUESTION, { ...REPLY, tool_calls: null }, FOLLOW_UP),
  ...SCHEMA_SAMPLES,
  systemParts: withTools(asking(system(parts("Be brief", "Be kind")), QUESTION)),
  userAfterResult: withTools(asking(QUESTION, CALL, RESULT, FOLLOW_UP)),
  noUser: withTools(asking(SYSTEM, CALL, RESULT)),
  // Results arrive as the tools finish, and most clients name the call by its id alone.
  swappedResults: withTools(
    asking(
      QUESTION,
      calling(TOOL_CALL, SECOND_CALL),
      { ...SECOND_RESULT, name: undefined },
      { ...RESULT, name: undefined },
    ),
  ),
  finishedDialogue: { messages: [QUESTION, REPLY, FOLLOW_UP, assistant("There is one at two")] },
  finishedToolUse: withTools({ messages: [QUESTION, CALL, RESULT, REPLY] }),
} satisfies Record<string, ChatRequest>;

/** Used only on a template that reads reasoning, with its own field and with its switch on. */
export const REASONING_SAMPLES = {
  reasonedReply: { messages: [QUESTION, reasoned(REPLY)] },
  reasonedCall: roundTrip(reasoned(CALL)),
  reasonedSpokenCall: roundTrip(reasoned(SPOKEN_CALL)),
  reasonedHistory: asking(QUESTION, reasoned(REPLY), FOLLOW_UP),
  onlyReasoning: { messages: [QUESTION, reasoned(assistant(""))] },
  awkwardReasoning: roundTrip(reasoned(CALL, AWKWARD)),
  nullReasoning: asking(QUESTION, { ...REPLY, reasoning_content: null }, FOLLOW_UP),
  reasoningPrefill: {
    messages: [QUESTION, reasoned(assistant(""))],
    continue_final_message: "reasoning_content",
  },
} satisfies Record<string, ChatRequest>;

export const DOCUMENT = { title: "Timetable", text: "Trains run hourly" };

const [TWIN_CALL, TWIN_RESULT] = [finding({ station: "Ystad" }, "find00002"), found("Platform nine", "find00002")];

/** One tool, called twice in one message. */
export const TWIN_CALLS = withTools(asking(QUESTION, calling(TOOL_CALL, TWIN_CALL), RESULT, TWIN_RESULT));
export const SWAPPED_TWINS = withTools(asking(QUESTION, calling(TOOL_CALL, TWIN_CALL), TWIN_RESULT, RESULT));

/** What few templates take, so that no contract is held to them. */
export const RARE_SAMPLES = {
  documents: { ...asking(QUESTION), documents: [DOCUMENT] },
  unknownRole: asking(QUESTION, REPLY, say("narrator", "The doors close")),
  image: asking(user([{ type: "image" }, textPart("What is this")])),
  reasonedDialogue: {
    messages: [QUESTION, reasoned(REPLY), FOLLOW_UP, reasoned(assistant("There is one at two"), "The next line says")],
  },
  toolDialogue: withTools({ messages: [QUESTION, CALL, RESULT, REPLY, FOLLOW_UP, assistant("There is one at two")] }),
  reasonedLoop: withTools(asking(QUESTION, reasoned(CALL), RESULT, REPLY, FOLLOW_UP)),
} satisfies Record<string, ChatRequest>;
