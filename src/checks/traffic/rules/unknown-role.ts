import { defineRule } from "../../rule.ts";
import { auditing, type TrafficContext, type TrafficSearch } from "../rule.ts";
import { say, user } from "../../../conversation/builders.ts";
import { ROLES } from "../../../guards/history/structure.ts";
import { stringifyJson } from "../../../chat/json.ts";

export const unknownRole = defineRule<TrafficSearch>({
  check: "contract",
  id: "unknown-role",
  severity: "high",
  since: 2,
  finds: "In an audit, a message with no role, or with one that is neither usual nor named by the template.",
  why: "The model was not trained on such a turn, if it is printed at all.",
  repair: "Use the roles system, developer, user, assistant and tool.",
  faulty: auditing([say("human", "Hi")]),
  sound: auditing([user("Hi")]),
  inRequest({ messages }, { sources }) {
    const index = messages.findIndex(({ role }) => !isKnownRole(role, sources));
    if (index === -1) return undefined;
    const role = messages[index]?.["role"];
    const message = role == null ? "a message has no role" : "a message has a role that the template does not know";
    return { message, detail: `messages[${index}] has the role ${stringifyJson(role)}` };
  },
});

export function isKnownRole(role: unknown, sources: TrafficContext["sources"]): boolean {
  if (ROLES.includes(role)) return true;
  return (
    typeof role === "string" && sources.some(({ text }) => text.includes(`'${role}'`) || text.includes(`"${role}"`))
  );
}
