import type { ChatRequest } from "../../../chat/request.ts";
import type { Json } from "../../../jinja/json.ts";
import { asking, calling, parts, user } from "../../../conversation/builders.ts";
import { spellingsOf } from "../../../probe/dialect.ts";
import { CALL, finding, found, roundTrip } from "../../../conversation/samples.ts";

/** A place where text from outside the application enters a conversation. */
export interface Entrance {
  readonly name: string;
  /** Conversations that hold `marker` there, the plainest first. */
  readonly requests: (marker: string) => ChatRequest[];
}

function halves(marker: string): [string, string] {
  const characters = Array.from(marker);
  const middle = characters.length >> 1;
  return [characters.slice(0, middle).join(""), characters.slice(middle).join("")];
}

/** A template that deletes the marker once makes a new one out of the second text. */
function texts(marker: string): string[] {
  const [head, tail] = halves(marker);
  return [`a ${marker} b`, `a ${head}${marker}${tail} b`];
}

/** A template that cleans each part on its own joins the last of these into a marker. */
function contents(marker: string): Json[] {
  const [head, tail] = halves(marker);
  return [...texts(marker).flatMap((text) => [text, parts(text)]), parts(`a ${head}`, `${tail} b`)];
}

export const ENTRANCES: readonly Entrance[] = [
  { name: "user text", requests: (marker) => contents(marker).map((content) => asking(user(content))) },
  {
    name: "a tool result",
    requests: (marker) => contents(marker).flatMap((content) => spellingsOf(roundTrip(CALL, found(content)))),
  },
  {
    name: "an argument",
    requests: (marker) => texts(marker).flatMap((station) => spellingsOf(roundTrip(calling(finding({ station }))))),
  },
];
