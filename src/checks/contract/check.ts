import type { TemplateCopy } from "../../model/model.ts";
import { clockOf } from "../../conversation/clock.ts";
import type { Finding, Outcome } from "../finding.ts";
import { Prober, proberOf } from "../../probe/prober.ts";
import { turnsOf } from "../../probe/turns.ts";
import type { Case } from "../../conversation/case.ts";
import type { Subject } from "../../probe/subject.ts";
import { CONTRACT_RULES, FILE_RULES } from "./rules.ts";
import { renderLimit } from "./rules/render-limit.ts";
import type { Context, ContractRule, Deployment, Fault, NamedProbe } from "./rule.ts";
import { fullestRequests } from "./sessions.ts";
import { withoutServer } from "../../probe/served.ts";
import { attributed } from "../attribution.ts";
import { withObjectArguments } from "../../conversation/messages.ts";
import { isUnserved } from "../../servers/body.ts";
import { requiredProbes } from "../../probe/required.ts";
import { inDialect } from "../../probe/dialect.ts";
import { contractFinding, oneOfEachCause, type SeenFault } from "./findings.ts";
import { basename } from "node:path";

/** A way of rendering the model that the rules are run on. */
interface Pass {
  readonly prober: Prober;
  /** The template that is given every request, in all but the first pass. */
  readonly copy?: TemplateCopy;
  readonly cases: readonly Case[];
  /** Requests get this template, so its faults can block. */
  readonly served: boolean;
}

export async function checkContracts(subject: Subject, deployment: Deployment): Promise<Outcome> {
  const { purposes: chosen = [] } = deployment;
  const training = deployment.training === true || chosen.includes("training");
  const purposes = training ? [...chosen, "training" as const] : chosen;
  const reasons = new Set<string>();
  const findings = new Map<string, Finding>();
  for (const [index, { prober, cases, served, copy }] of passesOf(subject).entries()) {
    const contextOf = (each: Prober, own: readonly Case[], skip: Context["skip"]): Context => {
      const required = index === 0 ? requiredProbes(each, purposes) : [];
      const samples = [
        ...distinctProbes([...required, ...each.all()]),
        ...caseProbes(each, own),
        ...(index === 0 ? sessionSamples(each, deployment) : []),
      ];
      return { ...deployment, training, prober: each, turns: turnsOf(each), samples, skip };
    };
    const unserved = withoutServer(subject);
    const direct =
      unserved === subject
        ? undefined
        : contextOf(proberOf(unserved, copy), copy ? [] : unserved.cases, () => undefined);
    const context = { ...contextOf(prober, cases, (reason) => reasons.add(reason)), direct };
    const seen = await Promise.all(CONTRACT_RULES.map((rule) => run(rule, context, index === 0)));
    // Past a limit nothing more renders, which the other rules would take for faults of their own.
    const found = prober.renderer.overload ? await run(renderLimit, context, false) : seen.flat();
    for (const seenFault of oneOfEachCause(found)) {
      const finding = await attributed(contractFinding(seenFault, served, chosen), prober.renderer.model, () =>
        recurs(seenFault, direct ?? context),
      );
      const identity = JSON.stringify([finding.rule, finding.key, finding.where]);
      const isRepeat =
        !served && [...findings.values()].some(({ rule, key }) => rule === finding.rule && key === finding.key);
      const earlier = findings.get(identity);
      if (earlier ? earlier.note && !finding.note : !isRepeat) findings.set(identity, finding);
    }
  }
  return { findings: [...findings.values()], skipped: [...reasons].map((reason) => ({ check: "contract", reason })) };
}

/** For a model whose prompts come from the user's own code. */
export async function checkFileContracts(subject: Subject, deployment: Deployment): Promise<Finding[]> {
  const context = { ...deployment, prober: proberOf(subject), turns: undefined, samples: [], skip: () => undefined };
  const seen = await Promise.all(FILE_RULES.map((rule) => run(rule, context, true)));
  return oneOfEachCause(seen.flat()).map((seenFault) => contractFinding(seenFault, true, []));
}

/** First the model as it is served, then each other template that a request or a server could pick. */
function passesOf(subject: Subject): Pass[] {
  const { model, cases } = subject;
  const main = proberOf(subject);
  const usual = main.renderer.selected({ messages: [{}] });
  const unused = usual?.role === "override" ? ["loaded", "shadowed", "processor"] : ["shadowed"];
  const others = model.files.templates
    .filter(({ role }) => !unused.includes(role))
    .filter((copy, index, all) => copy.pin !== usual?.pin && all.findIndex(({ pin }) => pin === copy.pin) === index);
  const passOf = (copy: TemplateCopy): Pass => ({
    prober: proberOf(subject, copy),
    copy,
    cases: [],
    served: main.renderer.sources.has(copy),
  });
  return [{ prober: main, cases, served: true }, ...others.map(passOf)];
}

/** Samples and requirements share conversations. */
function distinctProbes(probes: readonly NamedProbe[]): NamedProbe[] {
  const seen = new Set<unknown>();
  return probes.filter(({ result }) => !seen.has(result) && seen.add(result));
}

function caseProbes(prober: Prober, cases: readonly Case[]): NamedProbe[] {
  const ofKind = (kind: Case["kind"]): NamedProbe[] =>
    cases
      .filter((each) => each.kind === kind)
      .map((each) => ({ ...prober.send(each.request, clockOf(each)), name: each.name, own: kind === "user" }));
  return [...ofKind("built-in"), ...ofKind("user")];
}

function sessionSamples(prober: Prober, { sessions = [] }: Deployment): NamedProbe[] {
  return sessions.flatMap(({ file, requests }) =>
    fullestRequests(requests).map((request) => ({ ...prober.send(request), name: basename(file), own: true })),
  );
}

async function run(rule: ContractRule, context: Context, first: boolean): Promise<SeenFault[]> {
  const whole = [...((first && (await rule.inModel?.(context))) || []), ...((await rule.inTemplate?.(context)) ?? [])];
  // A body that the server turns away is no fault of the model's, unless it turns all of them away.
  const isServed = context.direct !== undefined && context.samples.some(({ rendering }) => rendering);
  const reaches = ({ request }: Fault): boolean =>
    !request || !isServed || !isUnserved(context.prober.send(request).result);
  const seen: SeenFault[] = whole.filter(reaches).map((fault) => ({ rule, fault }));
  for (const sample of context.samples) {
    if (!rule.inPrompt || !sample.rendering) continue;
    const found = rule.inPrompt(sample.rendering, context, sample);
    const keys = new Set<string>();
    for (const fault of found instanceof Promise ? await found : found) {
      if (!keys.has(fault.key)) seen.push({ rule, fault, sample });
      keys.add(fault.key);
    }
  }
  return seen;
}

/** Whether the rule finds the same fault in another context, on the same conversation where it was found on one. */
async function recurs({ rule, fault, sample }: SeenFault, context: Context): Promise<boolean> {
  const { prober } = context;
  const written = sample ? [withObjectArguments(sample.request)] : [];
  // The server may have given the template a form that it needs, without which it would not get as far as the fault.
  const renderings = written
    .flatMap((request) => [request, inDialect(request, prober.dialect)])
    .flatMap((request) => prober.send(request).rendering ?? []);
  // Where the template alone takes no form of it, the other conversations must tell.
  const tried = renderings.length > 0 ? renderings : context.samples.flatMap(({ rendering }) => rendering ?? []);
  const found = sample
    ? tried.map((rendering) => rule.inPrompt?.(rendering, context, sample))
    : [rule.inModel?.(context), rule.inTemplate?.(context)];
  return (await Promise.all(found.map(async (faults) => (await faults) ?? [])))
    .flat()
    .some(({ key }) => key === fault.key);
}
