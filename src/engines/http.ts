import { ChatgateError, messageOf } from "../chat/errors.ts";
import { stringifyJson } from "../chat/json.ts";
import { isJsonObject, type Json, type JsonObject } from "../jinja/json.ts";
import { ENGINE_LIMITS, shortened } from "./limits.ts";
import type { ServerSettings } from "./settings.ts";
import { setTimeout as sleep } from "node:timers/promises";

export interface EndpointSettings extends Pick<ServerSettings, "name" | "url" | "keyVariable" | "timeoutSeconds"> {
  /** Where the user names `keyVariable`, for messages. */
  readonly keySetting?: string;
}

/** `error` is the server's refusal of this one request. */
export type Reply = { readonly body: JsonObject } | { readonly error: string; readonly status: number };

interface Response {
  readonly status: number;
  readonly text: string;
}

const BUSY_STATUSES = new Set([408, 429, 502, 503, 504]);
const CLOSED_STATUSES = new Set([403, 404, 405]);
const RETRY_DELAYS_MS = [250, 1000];
/** A shorter key, such as `EMPTY`, may be an ordinary word of a prompt, so it is hidden only in errors. */
const SHORTEST_REAL_KEY = 8;

/** A JSON server. Throws a `ChatgateError` when it cannot be used at all. Its key never leaves this class. */
export class Endpoint {
  readonly #name: string;
  readonly #base: string;
  readonly #keyVariable: string | undefined;
  readonly #key: string | undefined;
  readonly #keySetting: string;
  readonly #seconds: number;

  constructor({ name, url, keyVariable, timeoutSeconds, keySetting = '"key_env"' }: EndpointSettings) {
    this.#name = name;
    this.#base = baseOf(name, url, keySetting);
    this.#keySetting = keySetting;
    this.#keyVariable = keyVariable;
    this.#key = keyVariable === undefined ? undefined : readKey(name, keyVariable, keySetting);
    this.#seconds = timeoutSeconds ?? ENGINE_LIMITS.serverSeconds;
  }

  get(path: string): Promise<Reply> {
    return this.#request(path, undefined);
  }

  post(path: string, body: JsonObject): Promise<Reply> {
    return this.#request(path, stringifyJson(body));
  }

  /** Whether the server has this route switched on, whatever it thinks of the body. */
  async offers(path: string, body: JsonObject): Promise<boolean> {
    return !CLOSED_STATUSES.has((await this.#sendWithRetries(path, stringifyJson(body))).status);
  }

  /** For a request that any working server answers; a GET when there is no `body`. */
  async require(path: string, body?: JsonObject): Promise<JsonObject> {
    const reply = await (body ? this.post(path, body) : this.get(path));
    if ("body" in reply) return reply.body;
    throw this.failure(`answered ${reply.status} to ${path} (${reply.error}); check its type, url and model`);
  }

  failure(problem: string): ChatgateError {
    return new ChatgateError(`${this.#name} at ${this.#base} ${shortened(this.#hideKey(problem))}`);
  }

  async #request(path: string, body: string | undefined): Promise<Reply> {
    const { status, text } = await this.#sendWithRetries(path, body);
    if (status === 401 || status === 403) {
      throw this.failure(
        this.#keyVariable === undefined
          ? `wants an API key (${status}); put it in an environment variable and name that in ${this.#keySetting}`
          : `refused the key in ${this.#keyVariable} (${status})`,
      );
    }
    if (status >= 300 && status < 400) throw this.failure(`redirects ${path}; give the address that it redirects to`);
    const json = this.#parse(text);
    if (status >= 400) return { error: shortened(this.#hideKey(errorIn(json) ?? text)).trim(), status };
    if (!isJsonObject(json)) throw this.failure(`did not answer ${path} with a JSON object; check its type and url`);
    return { body: json };
  }

  async #sendWithRetries(path: string, body: string | undefined): Promise<Response> {
    for (let attempt = 0; ; attempt++) {
      const outcome = await this.#send(path, body).catch((error: unknown) => this.#describe(error));
      if (typeof outcome !== "string" && !BUSY_STATUSES.has(outcome.status)) return outcome;
      const delay = RETRY_DELAYS_MS[attempt];
      if (delay === undefined) {
        const cause = typeof outcome === "string" ? outcome : `status ${outcome.status}`;
        throw this.failure(`did not answer ${path} in ${attempt + 1} attempts (${cause}); is it running and ready?`);
      }
      await sleep(delay);
    }
  }

  async #send(path: string, body: string | undefined): Promise<Response> {
    const response = await fetch(this.#base + path, {
      headers: { "content-type": "application/json", ...(this.#key && { authorization: `Bearer ${this.#key}` }) },
      redirect: "manual",
      signal: AbortSignal.timeout(this.#seconds * 1000),
      ...(body !== undefined && { method: "POST", body }),
    });
    return { status: response.status, text: await response.text() };
  }

  #describe(error: unknown): string {
    if (error instanceof Error && error.name === "TimeoutError") return `timed out after ${this.#seconds} s`;
    const cause = error instanceof Error ? error.cause : undefined;
    return cause instanceof Error && "code" in cause ? String(cause.code) : messageOf(cause ?? error);
  }

  #parse(text: string): Json | undefined {
    const hides = (this.#key?.length ?? 0) >= SHORTEST_REAL_KEY;
    try {
      return JSON.parse(text, (_, value: Json) =>
        hides && typeof value === "string" ? this.#hideKey(value) : value,
      ) as Json;
    } catch {
      return undefined;
    }
  }

  #hideKey(text: string): string {
    return this.#key === undefined ? text : text.replaceAll(this.#key, "[key]");
  }
}

/** Clients are given `http://host/v1`, so that form means the same server. */
function baseOf(name: string, address: string, keySetting: string): string {
  const url = URL.parse(address);
  if (url?.protocol !== "http:" && url?.protocol !== "https:") {
    throw new ChatgateError(`the url of ${name} must start with http:// or https://`);
  }
  if (url.username || url.password || url.search) {
    throw new ChatgateError(
      `the url of ${name} must hold no password or query; name the key's variable in ${keySetting}`,
    );
  }
  return url.origin + url.pathname.replace(/(\/v1)?\/*$/, "");
}

function readKey(name: string, variable: string, keySetting: string): string {
  // Whatever is not shaped like a variable's name may be the key itself, pasted in the wrong place.
  if (!/^[A-Z_a-z]\w*$/.test(variable)) {
    throw new ChatgateError(`${keySetting} of ${name} must be the name of an environment variable, not the key`);
  }
  const key = process.env[variable]?.trim();
  if (!key) throw new ChatgateError(`${name} needs its API key in ${variable}, which is not set`);
  if (/[^ -~]/.test(key)) throw new ChatgateError(`the key in ${variable} has a character that HTTP cannot send`);
  return key;
}

function errorIn(json: Json | undefined): string | undefined {
  if (typeof json === "string") return json;
  return isJsonObject(json) ? errorIn(json["error"] ?? json["message"] ?? json["detail"]) : undefined;
}
