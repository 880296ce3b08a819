// A review of a contract finding outlives edits, so it has to say which fault it was about.
import { stringifyJson } from "../../chat/json.ts";
import type { Finding } from "../../checks/finding.ts";
import { codeAt } from "../../checks/security/rule.ts";
import type { Review } from "../../fleet/lock/lock.ts";
import { normalizeNewlines } from "../../jinja/position.ts";
import { sha256 } from "../../model/hash.ts";
import type { TemplateCopy } from "../../model/model.ts";
import { rangeOfPlace } from "../../probe/place.ts";

const digest = (text: string): string => sha256(text).slice(0, 16);

export function faultOf({ request, place }: Finding, copy: TemplateCopy): NonNullable<Review["fault"]> {
  const source = normalizeNewlines(copy.text);
  const code = place?.line === undefined ? "" : codeAt(source, rangeOfPlace(source, place));
  return { ...(request && { request: digest(stringifyJson(request)) }), ...(code && { code: digest(code) }) };
}

/**
 * Of two findings with one fingerprint. A fault that has spread shows on another conversation. A message may quote the
 * prompt or a line's number, which an edit nearby moves, so the same code to blame will do in its place.
 */
export function isSameFault({ message, fault }: Review, finding: Finding, copy: TemplateCopy): boolean {
  if (!fault) return message === finding.message;
  const { request, code } = faultOf(finding, copy);
  return request === fault.request && (message === finding.message || (code !== undefined && code === fault.code));
}
