// Whether a template has a format for tools at all. None is ever made up for it.
import type { Finding } from "../checks/finding.ts";
import { contains } from "../explore/decisions.ts";
import type { SourceIndex } from "../probe/source.ts";
import { keyOf } from "./edits.ts";

/** It does more with the word than test it, as a refusal does. */
function uses({ nodes }: SourceIndex, word: string): boolean {
  const tests = nodes.flatMap((node) =>
    node.type === "If" ? node.arms.map(({ test }) => test) : node.type === "Conditional" ? [node.test] : [],
  );
  return nodes.some(
    (node) =>
      (node.type === "Constant" ? node.value : keyOf(node)) === word && !tests.some((test) => contains(test, node)),
  );
}

export const printsCalls = (source: SourceIndex): boolean => uses(source, "tool_calls");
export const offersTools = (source: SourceIndex): boolean => uses(source, "tools");

/** The finding is about tools, for which the template has no format to repair. */
export function lacksToolSyntax({ rule, request, about }: Finding, source: SourceIndex): boolean {
  if (!request || !["field-lost", "request-refused", "render-crash", "python-spelling"].includes(rule)) return false;
  if (request.messages.some((each) => each["tool_calls"]) && !printsCalls(source)) return true;
  const isPlain = request.messages.every(({ role, content }) => role !== "tool" && typeof content === "string");
  const isOfTool = about?.field === "tool" || about?.field === "schema";
  return (isPlain || isOfTool) && !!request.tools && !offersTools(source);
}
