// The page's server. It can write files, so it answers only the page that it gave out.
import { ChatgateError, messageOf } from "../../chat/errors.ts";
import { readJson } from "../../chat/json.ts";
import { REQUEST_LIMITS } from "../../chat/limits.ts";
import { tooLarge } from "../../fleet/files.ts";
import { sha256 } from "../../model/hash.ts";
import { failureText } from "../failure.ts";
import type { Calls, Handlers } from "./protocol.ts";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer, type IncomingMessage } from "node:http";
import { createRequire } from "node:module";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import * as z from "zod";

const LOOPBACK = "127.0.0.1";

const FILES = new Map([
  ["", ["#assets/dev/index.html", "text/html"]],
  ["report.css", ["#assets/report.css", "text/css"]],
  ["dev.css", ["#assets/dev/dev.css", "text/css"]],
  ["report.js", ["#assets/report.js", "text/javascript"]],
  ["page.js", ["#dist/dev/page.js", "text/javascript"]],
] as const satisfies [string, [string, string]][]) as ReadonlyMap<string, readonly [file: string, type: string]>;

const draft = z.object({ text: z.string() });
const QUESTIONS: { readonly [Name in keyof Calls]: z.ZodType<Calls[Name][0]> } = {
  open: z.object({}),
  stored: z.object({}),
  preview: draft.extend({ conversation: z.string() }),
  findings: draft,
  changes: draft,
  repairs: draft.extend({ only: z.string().optional() }),
  save: draft.extend({ base: z.string() }),
  saveCase: z.object({ name: z.string(), conversation: z.string() }),
};

export interface DevServer {
  /** Holds the secret without which the server answers nothing. */
  readonly url: string;
  close(): Promise<void>;
}

interface Reply {
  readonly status: number;
  readonly type: string;
  readonly body: string;
}

const refusal = (status: number, body: string): Reply => ({ status, type: "text/plain", body });
const secret = (): string => randomBytes(24).toString("hex");

/** @internal */
export async function listen(handlers: Handlers, port = 0): Promise<DevServer> {
  const token = secret();
  const server = createServer((request, response) => {
    // CodeMirror writes a style element, which this lets through.
    const nonce = secret();
    void replyTo(request, { handlers, token, nonce })
      .catch((error: unknown) => refusal(error instanceof ChatgateError ? 422 : 500, failureText(error)))
      .then(({ status, type, body }) => response.writeHead(status, headersFor(type, nonce)).end(body));
  });
  await once(server.listen(port, LOOPBACK), "listening").catch((error: unknown) => {
    throw new ChatgateError(`cannot listen on port ${port} (${messageOf(error)}); choose another with --port`);
  });
  return {
    url: `http://${LOOPBACK}:${(server.address() as AddressInfo).port}/${token}/`,
    async close() {
      const closed = once(server.close(), "close");
      server.closeAllConnections();
      await closed;
    },
  };
}

function headersFor(type: string, nonce: string): Record<string, string> {
  const policy = `default-src 'none'; script-src 'self'; style-src 'self' 'nonce-${nonce}'; img-src data:; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'`;
  return {
    "content-type": `${type}; charset=utf-8`,
    "content-security-policy": policy,
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cache-control": "no-store",
  };
}

async function replyTo(
  request: IncomingMessage,
  { handlers, token, nonce }: { handlers: Handlers; token: string; nonce: string },
): Promise<Reply> {
  const { method, url = "", headers, socket } = request;
  const isOwnHost = [LOOPBACK, "localhost"].some((name) => headers.host === `${name}:${socket.localPort}`);
  // A browser names the origin of every POST, and of no visit.
  const isOwnOrigin = headers.origin === undefined ? method === "GET" : headers.origin === `http://${headers.host}`;
  const [, given = "", name] = /^\/([^/?]*)(?:\/([^?]*))?/.exec(url) ?? [];
  // Hashes are compared, so that the time taken says nothing about the token.
  if (!isOwnHost || !isOwnOrigin || name === undefined || sha256(given) !== sha256(token))
    return refusal(403, "Open the whole address that `chatgate dev` printed.");

  const [file, type] = FILES.get(name) ?? [];
  if (method === "GET" && file && type) {
    const body = await readFile(createRequire(import.meta.url).resolve(file), "utf8");
    return { status: 200, type, body: name === "" ? body.replace("NONCE", nonce) : body };
  }
  if (method !== "POST" || !Object.hasOwn(QUESTIONS, name)) return refusal(404, "There is no such page.");
  if (!(Number(headers["content-length"]) <= REQUEST_LIMITS.bytes))
    throw tooLarge("the template with its conversation", REQUEST_LIMITS.bytes);
  return answerTo(name as keyof Calls, await text(request), handlers);
}

async function answerTo<Name extends keyof Calls>(name: Name, body: string, handlers: Handlers): Promise<Reply> {
  const question = QUESTIONS[name].safeParse(readJson(body));
  if (!question.success) return refusal(400, z.prettifyError(question.error));
  return { status: 200, type: "application/json", body: JSON.stringify(await handlers[name](question.data)) };
}
