import { stringifyJson } from "../chat/json.ts";
import type { ChatRequest } from "../chat/request.ts";
import type { Finding } from "../checks/finding.ts";
import type { TemplateCopy } from "../model/model.ts";
import { COPY_REPAIRS } from "./files/copies.ts";
import type { FixPurpose, Repair } from "./repair.ts";
import { FILE_REPAIRS, REPAIRS } from "./repairs.ts";

/** Every finding is compared with the same few samples. */
const keys = new WeakMap<ChatRequest, string>();

function keyOf(request: ChatRequest): string {
  const key = keys.get(request) ?? stringifyJson([request.messages, request.tools ?? null]);
  keys.set(request, key);
  return key;
}

export const isAmong = (requests: readonly ChatRequest[], request: ChatRequest | undefined): boolean =>
  request !== undefined && requests.some((each) => keyOf(each) === keyOf(request));

/** The finding is about tools, for which the template has no format to repair. */
export function lacksToolSyntax({ rule, request }: Finding, template: string): boolean {
  if (request?.messages.some((message) => message["tool_calls"])) return !template.includes("tool_calls");
  return rule === "field-lost" && !!request?.tools && !/\btools\b/.test(template);
}

/** The purpose under which `fix` has a repair for a finding. Only running it tells whether the proof accepts that. */
export function purposeThatRepairs(finding: Finding, copy: TemplateCopy | undefined): FixPurpose | undefined {
  const { check, rule, request } = finding;
  if (check !== "contract" || lacksToolSyntax(finding, copy?.text ?? "")) return undefined;
  if ([...FILE_REPAIRS, ...COPY_REPAIRS].some(({ rules }) => rules.includes(rule))) return "chat";
  const repairs = ({ rules, shownBy }: Repair): boolean =>
    rules.includes(rule) && (typeof shownBy === "function" || isAmong(shownBy, request));
  return REPAIRS.find(repairs)?.purpose;
}
