import { ChatgateError } from "../../chat/errors.ts";
import { BUILT_IN_CASES } from "../../conversation/built-in-cases.ts";
import type { Case } from "../../conversation/case.ts";
import { complete, servedModels, type Completion } from "../../engines/completions.ts";
import { Endpoint } from "../../engines/http.ts";
import { endsWithAssistant, hasMedia } from "../../conversation/messages.ts";
import type { Change } from "../diff-report.ts";
import type { LiveCase, LiveReport } from "../live-report.ts";
import type { FleetOptions } from "../options.ts";
import { awaitChange, mapChange } from "../diff/change.ts";
import { optionalFleet, sharedCases } from "../diff/sides.ts";
import { structureOf } from "./structure.ts";
import { isDeepStrictEqual } from "node:util";

export interface LiveServer {
  readonly url: string;
  /** Needed only if the server lists several models, or none. */
  readonly model?: string | undefined;
  /** The environment variable that holds this server's API key. */
  readonly keyVariable?: string | undefined;
}

export interface LiveOptions extends FleetOptions {
  /** For each reply; 512 by default. */
  readonly maxTokens?: number | undefined;
  /** For each reply; 300 by default. */
  readonly timeoutSeconds?: number | undefined;
}

/** Sends the cases to two OpenAI-compatible servers at temperature 0, and compares the structure of their replies. */
export async function diffLive(
  before: string | LiveServer,
  after: string | LiveServer,
  options: LiveOptions = {},
): Promise<LiveReport> {
  const { maxTokens = 512, timeoutSeconds = 300, progress } = options;
  const servers = mapChange({ old: before, new: after }, (each): LiveServer =>
    typeof each === "string" ? { url: each } : each,
  );
  const endpoints = mapChange(
    servers,
    (server, side) =>
      new Endpoint({ ...server, name: `the ${side} server`, keySetting: `--${side}-key-env`, timeoutSeconds }),
  );
  const all = [...BUILT_IN_CASES, ...sharedCases(await optionalFleet(options))];
  const models = await awaitChange(
    mapChange(endpoints, async (endpoint, side) => servers[side].model ?? onlyModel(endpoint, side)),
  );

  const sent = all.filter((each) => unsendable(each) === undefined);
  const cases: LiveCase[] = [];
  // One at a time: a server that batches requests is not deterministic, even at temperature 0.
  for (const each of sent) {
    const replies = mapChange(endpoints, (endpoint, side) =>
      complete(endpoint, each.request, { model: models[side], temperature: 0, max_tokens: maxTokens }),
    );
    cases.push(compared(each, await awaitChange(replies)));
    progress?.({ label: each.name, done: cases.length, total: sent.length, unit: "cases" });
  }

  const refused = cases.filter(({ replies }) => replies.old.error !== undefined && replies.new.error !== undefined);
  if (refused.length === cases.length) {
    throw new ChatgateError(
      `both servers refused every case, so nothing was compared: ${refused[0]?.replies.new.error}`,
    );
  }
  const unsent = [...new Set(all.flatMap((each) => unsendable(each) ?? []))].map((reason) => {
    const names = all.filter((each) => unsendable(each) === reason).map(({ name }) => name);
    return `${names.join(", ")}: ${reason}`;
  });
  return {
    version: 1,
    command: "live",
    ok: cases.every(({ differences }) => differences.length === 0),
    sources: mapChange(servers, ({ url }) => url),
    served: models,
    cases: cases.filter((each) => !refused.includes(each)),
    skipped: [
      ...unsent,
      ...refused.map(({ name, replies }) => `${name}: both servers refuse it (${replies.new.error})`),
    ],
  };
}

async function onlyModel(endpoint: Endpoint, side: string): Promise<string> {
  const [model, ...others] = await servedModels(endpoint);
  if (model !== undefined && others.length === 0) return model;
  const listed = model === undefined ? "no model" : [model, ...others].join(", ");
  throw endpoint.failure(`lists ${listed}; name the one to ask with --${side}-model`);
}

function unsendable({ kind, request }: Case): string | undefined {
  if (endsWithAssistant(request)) return "the API has no standard way to end a request with the assistant's turn";
  return kind === "built-in" && hasMedia(request) ? "a built-in media case holds no real media" : undefined;
}

function compared({ name, request }: Case, replies: Change<Completion>): LiveCase {
  const { old: before, new: after } = mapChange(replies, (reply) => structureOf(reply, request));
  const differences = Object.entries(before.facts).flatMap(([fact, old]) => {
    const now = after.facts[fact];
    return now === undefined || now === old ? [] : [{ name: fact, old, new: now }];
  });
  const sharedFaults = before.faults.filter((fault) => after.faults.includes(fault));
  return { name, request, replies, differences, sharedFaults, sameText: isDeepStrictEqual(replies.old, replies.new) };
}
