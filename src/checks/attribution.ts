// Behind a server, each finding says whether the template or the server is the cause.
import { attempt } from "../chat/attempt.ts";
import type { ChatRequest } from "../chat/request.ts";
import { fixedClock } from "../conversation/clock.ts";
import { withObjectArguments } from "../conversation/messages.ts";
import type { EngineResult } from "../engines/engine.ts";
import { SERVER_REWRITES } from "../engines/servers/rewrites.ts";
import type { LoadedModel } from "../model/loaded-model.ts";
import { serverOf } from "../servers/served-model.ts";
import type { Finding } from "./finding.ts";
import { provenRewrites } from "./token-path/explain.ts";

/** `recurs` says whether the fault is there without the server too. With no server, the finding stays as it is. */
export async function attributed(
  finding: Finding,
  model: LoadedModel,
  recurs: () => Promise<boolean>,
): Promise<Finding> {
  const server = serverOf(model);
  if (!server) return finding;
  const isOwn = await recurs();
  const deeds = isOwn || !finding.request ? "" : await deedsOn(finding.request, model);
  const owner = finding.place?.template === undefined ? "the model" : "the template";
  const verdict = isOwn
    ? `${owner} is the cause, not ${server.name}`
    : `${server.name} is the cause${deeds && `: it ${deeds}`}`;
  return {
    ...finding,
    causedBy: isOwn ? "template" : "server",
    message: `${finding.message}; ${verdict}`,
    ...(finding.cause !== undefined && { cause: `${finding.cause}; ${verdict}` }),
    ...(finding.request && { request: model.bodyFor(finding.request) }),
  };
}

/** What the server did to the request, where that is proved to give its prompt. */
async function deedsOn(request: ChatRequest, model: LoadedModel): Promise<string> {
  const served = attempt(() => model.render(request, { now: fixedClock() }));
  const { first = "" } = serverOf(model)?.addedEnds?.(model.files) ?? {};
  const result: EngineResult =
    "value" in served
      ? { status: "rendered", text: first + served.value }
      : { status: "refused", message: served.refusal.message };
  const rewrites = await provenRewrites(
    model.unserved,
    { request: withObjectArguments(request) },
    result,
    SERVER_REWRITES,
  );
  return rewrites.map(({ does }) => does).join(", and ");
}
