// How conversations reach a model that may be behind a server.
import type { ChatRequest } from "../chat/request.ts";
import type { Case } from "../conversation/case.ts";
import type { JsonObject } from "../jinja/json.ts";
import type { LoadedModel } from "../model/loaded-model.ts";
import { ServedModel } from "../servers/served-model.ts";
import type { Subject } from "./subject.ts";
import type { Span, Trace } from "../jinja/trace.ts";
import { withObjectArguments, withStringArguments } from "../conversation/messages.ts";
import { unlessRefused } from "../chat/attempt.ts";
import { clockOf } from "../conversation/clock.ts";
import { withServerDefault } from "../servers/client.ts";

/** The steps in `messages[0].tool_calls[0].function.arguments`. */
const ARGUMENTS_DEPTH = 6;

/** A user's case is a body already. Ours are written for transformers, and are sent as a client would send them. */
export function deployedCase(model: LoadedModel, variables: JsonObject | undefined, each: Case): Case {
  const request = each.kind === "user" ? each.request : model.bodyFor(each.request);
  return { ...each, request: model.deployed(request, variables) };
}

/** For checks, which write conversations of their own and know nothing of servers. */
export function conversing(subject: Subject): Subject {
  const { model, cases } = subject;
  if (!(model instanceof ServedModel)) return subject;
  const explicit = cases.map((each) => ({ ...each, request: withServerDefault(each.request) }));
  return { ...subject, model: model.withClient(), cases: explicit };
}

/** The request that a trace's origins point into: a server gives the template arguments as objects or as text. */
export function asRead(model: LoadedModel, request: ChatRequest, { spans }: Trace): ChatRequest {
  if (!(model instanceof ServedModel)) return request;
  const isWhole = ({ origin }: Span): boolean =>
    origin.kind === "input" &&
    !origin.key &&
    origin.path.length === ARGUMENTS_DEPTH &&
    origin.path.at(-1) === "arguments";
  return spans.some(isWhole) ? withStringArguments(request) : withObjectArguments(request);
}

/** For other Jinja engines, which are given each case as the server hands it to the template. */
export function pastServer(subject: Subject): Subject {
  const { model } = subject;
  if (!(model instanceof ServedModel)) return subject;
  const cases = subject.cases.flatMap(
    (each) => unlessRefused(() => ({ ...each, request: model.handed(each.request, clockOf(each)) })) ?? [],
  );
  return { ...subject, model: model.unserved, cases };
}

const direct = new WeakMap<Subject, Subject>();

/** The same subject with no server, and with arguments as transformers takes them. */
export function withoutServer(subject: Subject): Subject {
  const { model, cases } = subject;
  if (!(model instanceof ServedModel)) return subject;
  const known = direct.get(subject) ?? {
    ...subject,
    model: model.unserved,
    cases: cases.map((each) => ({ ...each, request: withObjectArguments(each.request) })),
  };
  direct.set(subject, known);
  return known;
}
