import { setTimeout as sleep } from "node:timers/promises";
import retry from "p-retry";
import { fetch, type Headers, type Response } from "undici";
import { ChatgateError, messageOf } from "../../chat/errors.ts";
import { hubHost, hubToken, timeoutSeconds } from "./environment.ts";
import { proxyHost, proxyingAgent } from "./proxy.ts";
import type { HubReference } from "./reference.ts";
import { askedWait, refusal, TOO_MANY_REQUESTS, type Refused } from "./refusal.ts";

const BACKOFF = { retries: 4, minTimeout: 200 };
const TRANSIENT_STATUSES = new Set([408, TOO_MANY_REQUESTS, 500, 502, 503, 504]);
const PARTIAL_CONTENT = 206;

export interface Reply {
  readonly headers: Headers;
  readonly body: Buffer;
}

export interface GetOptions {
  /** Asks for the bytes from this offset on. */
  readonly start?: number;
  /** Reads no further than this offset, whatever the server sends. */
  readonly end?: number;
  /** Told how many bytes this attempt has received. */
  readonly onBytes?: (received: number) => void;
  /** Told every second how long the Hub still wants us to wait. */
  readonly onWait?: (seconds: number) => void;
}

class FailedAttempt extends ChatgateError {
  /** Absent where the connection failed. */
  readonly reply: Refused | undefined;

  constructor(message: string, reply?: Refused) {
    super(message);
    this.reply = reply;
  }
}

/** Tries again after a failure that may pass, and first waits as long as the Hub asks. */
export function get(url: string, reference: HubReference, options: GetOptions): Promise<Reply> {
  let waited = 0;
  return retry(() => attempt(url, reference, options), {
    ...BACKOFF,
    async shouldRetry({ error }) {
      if (!(error instanceof FailedAttempt)) return false;
      if (!error.reply) return true;
      const { seconds, limit } = askedWait(error.reply) ?? { seconds: 0, limit: Infinity };
      waited += seconds;
      if (!TRANSIENT_STATUSES.has(error.reply.status) || waited > limit) return false;
      for (let left = seconds; left > 0; left--) {
        options.onWait?.(left);
        await sleep(1000);
      }
      return true;
    },
  });
}

async function attempt(url: string, reference: HubReference, options: GetOptions): Promise<Reply> {
  const { start, end } = options;
  const token = hubToken();
  const headers = {
    ...(token && { authorization: `Bearer ${token}` }),
    ...(start !== undefined && { range: `bytes=${start}-${end === undefined ? "" : end - 1}` }),
  };
  const silence = new AbortController();
  const seconds = timeoutSeconds();
  const timer = setTimeout(() => silence.abort(new Error(`no answer for ${seconds} s`)), seconds * 1000);
  const dispatcher = proxyingAgent();
  let response: Response | undefined;
  try {
    response = await fetch(url, { headers, dispatcher, signal: silence.signal });
    if (response.ok) return { headers: response.headers, body: await bodyOf(response, options, timer) };
  } catch (error) {
    if (error instanceof ChatgateError) throw error;
    const cause = messageOf(rootCause(error)).replaceAll(token ?? "\0", "…");
    const proxy = proxyHost(url);
    const route = `${hubHost()}${proxy === undefined ? "" : ` through the proxy ${proxy}`}`;
    throw new FailedAttempt(
      response
        ? `the download of ${reference.repository} was interrupted (${cause}). Nothing partial was kept; try again.`
        : `cannot reach the Hub at ${route} (${cause}). Check the network, or set HF_HUB_OFFLINE=1 to use the cache.`,
    );
  } finally {
    clearTimeout(timer);
    await dispatcher.destroy();
  }
  throw new FailedAttempt(refusal(response, reference, token !== undefined), response);
}

async function bodyOf(response: Response, options: GetOptions, silence: NodeJS.Timeout): Promise<Buffer> {
  const { start = 0, end = Infinity, onBytes } = options;
  // A server may ignore the range and send the file from its beginning.
  const first = response.status === PARTIAL_CONTENT ? start : 0;
  const chunks: Uint8Array[] = [];
  let received = 0;
  for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
    silence.refresh();
    chunks.push(chunk);
    received += chunk.length;
    onBytes?.(received);
    if (first + received >= end) break;
  }
  return Buffer.concat(chunks).subarray(start - first, end - first);
}

function rootCause(error: unknown): unknown {
  return error instanceof Error && error.cause ? rootCause(error.cause) : error;
}
