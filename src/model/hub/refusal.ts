import type { Headers } from "undici";
import type { HubReference } from "./reference.ts";

export const TOO_MANY_REQUESTS = 429;

/** The Hub counts requests in windows of five minutes. */
const LONGEST_RESET_SECONDS = 300;
/** A mirror's or a proxy's `Retry-After` has no such bound, and a longer one tells of an outage. */
const LONGEST_RETRY_SECONDS = 30;

export interface Refused {
  readonly status: number;
  readonly headers: Headers;
}

/** How long a reply asks us to wait, and how long we wait in all for such replies. */
export function askedWait({ status, headers }: Refused): { seconds: number; limit: number } | undefined {
  const reset = status === TOO_MANY_REQUESTS ? /;\s*t\s*=\s*(\d+)/.exec(headers.get("ratelimit") ?? "") : null;
  if (reset) return { seconds: Number(reset[1]), limit: LONGEST_RESET_SECONDS };
  const after = headers.get("retry-after") ?? "";
  const seconds = /^\d+$/.test(after) ? Number(after) : Math.ceil((Date.parse(after) - Date.now()) / 1000);
  return seconds >= 0 ? { seconds, limit: LONGEST_RETRY_SECONDS } : undefined;
}

export function refusal(reply: Refused, { repository, revision }: HubReference, hasToken: boolean): string {
  const { status, headers } = reply;
  const code = headers.get("x-error-code");
  const access = hasToken ? "check that the account of HF_TOKEN has access" : "set HF_TOKEN";
  const wait = askedWait(reply);
  const when = wait === undefined ? "later" : `in ${wait.seconds} s`;
  if (code === "GatedRepo") return `${repository} is gated. Accept its terms on its Hub page, and ${access}.`;
  if (code === "RevisionNotFound")
    return `${repository} has no revision "${revision}". Name a branch, a tag or a commit.`;
  if (status === TOO_MANY_REQUESTS)
    return `the Hub's rate limit was reached. Try again ${when}${hasToken ? "" : ", or set HF_TOKEN for a higher limit"}.`;
  if (status === 401 || status === 404) {
    return `${repository} was not found on the Hub. Check the name; if the repository is private, ${access}.`;
  }
  if (status === 403)
    return `the Hub refused access to ${repository} (HTTP 403). If it is gated or private, ${access}.`;
  return `the Hub answered HTTP ${status} for ${repository}. Try again ${when}.`;
}
