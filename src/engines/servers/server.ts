import { promptRequest, type ChatRequest } from "../../chat/request.ts";
import type { JsonObject } from "../../jinja/json.ts";
import type { Task } from "../adapter.ts";
import { isIdList } from "../answer.ts";
import type { EngineCase, EngineResult, Rendered } from "../engine.ts";
import type { Endpoint } from "../http.ts";
import { hasMedia } from "../../conversation/messages.ts";
import type { ServerSettings } from "../settings.ts";
import { redated, type Encode } from "./redate.ts";
import { serverOf } from "../../servers/served-model.ts";
import { withServerDefault } from "../../servers/client.ts";

/** How to ask one kind of server for a prompt. */
export interface Dialect {
  /** Why this server cannot be asked for the request, beyond what no server can. */
  readonly obstacle: (request: ChatRequest) => string | undefined;
  readonly render: (item: EngineCase) => Promise<Rendered | Refusal>;
  /** Absent where the server gives text only. */
  readonly encode?: Encode;
}

export interface Refusal {
  readonly error: string;
}

/** The model is judged behind this kind of server, so its cases are bodies, and its goldens hold the server's ways. */
export function isOwnServer({ model, settings }: Task<ServerSettings>): boolean {
  return serverOf(model)?.name === settings.type;
}

/** One case at a time: the server may be in production. */
export async function askServer(task: Task<ServerSettings>, dialect: Dialect): Promise<EngineResult[]> {
  const { model, cases } = task;
  const results: EngineResult[] = [];
  for (const item of cases) {
    const request = isOwnServer(task)
      ? item.request
      : promptRequest(serverOf(model) ? withServerDefault(item.request) : item.request);
    const obstacle = commonObstacle(request) ?? dialect.obstacle(request);
    if (obstacle !== undefined) {
      results.push({ status: "skipped", message: obstacle });
      continue;
    }
    const asked = Date.now();
    const answer = await dialect.render({ ...item, request });
    if ("error" in answer) results.push({ status: "refused", message: answer.error });
    else results.push(await redated(answer, { model, item, asked, encode: dialect.encode }));
  }
  return results;
}

function commonObstacle(request: ChatRequest): string | undefined {
  if (request.documents?.length) return "its API takes no documents";
  return hasMedia(request) ? "it needs real media for a part that is not text" : undefined;
}

export function idsIn(endpoint: Endpoint, body: JsonObject, key: string): readonly number[] {
  const ids = body[key];
  if (isIdList(ids)) return ids;
  throw endpoint.failure(`answered with no list of ids in "${key}"; check its type and version`);
}

export function textIn(endpoint: Endpoint, body: JsonObject, key: string): string {
  const text = body[key];
  if (typeof text === "string") return text;
  throw endpoint.failure(`answered with no text in "${key}"; check its type and version`);
}

/** A proxy may hide the route that gives the version, which is no reason to fail. */
export async function versionAt(endpoint: Endpoint, path: string): Promise<string> {
  const reply = await endpoint.get(path);
  const version = "body" in reply ? reply.body["version"] : undefined;
  return typeof version === "string" ? version : "unknown";
}
