import type { Decision } from "./decisions.ts";
import type { Flow } from "./flow/flow.ts";
import { argumentLeads } from "./argument-leads.ts";
import { clockLeads } from "./clock-leads.ts";
import { keyLeads } from "./key-leads.ts";
import type { Lead } from "./lead.ts";
import { numberLeads } from "./number-leads.ts";
import type { Run } from "./runner.ts";
import { textLeads } from "./text-leads.ts";

/** The changes of text, length and date that may turn a decision. */
export function leadsOf(decision: Decision, run: Run, flow: Flow): Lead[] {
  return [
    ...textLeads(decision, run),
    ...argumentLeads(decision, run),
    ...keyLeads(decision, run),
    ...numberLeads(decision, run, flow),
    ...clockLeads(decision, run),
  ].map((aim) => ({ ...aim, node: decision.node, decision }));
}
