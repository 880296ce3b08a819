import { unlessRefused } from "../../chat/attempt.ts";
import type { Body, Expression, Macro, Range } from "../../jinja/syntax/ast.ts";
import { tokenize } from "../../jinja/syntax/lexer.ts";
import { walk } from "../../jinja/syntax/walk.ts";
import type { LoadedModel } from "../../model/loaded-model.ts";
import type { TemplateCopy } from "../../model/model.ts";
import { placeOf } from "../../probe/place.ts";
import type { Finding } from "../finding.ts";
import { inferKinds } from "./infer.ts";
import { isOnly } from "./kinds.ts";
import type { Context, Hazard } from "./rule.ts";
import { PORTABILITY_RULES } from "./rules.ts";
import type { PortabilityTarget } from "./targets.ts";
import { findingOf, type Rule } from "../rule.ts";
import { graphOf } from "../../jinja/analysis/graph.ts";
import { identityOf } from "../../jinja/analysis/identity.ts";

/** Findings in one template, of one problem and of one rule. By then the point is made. */
const MAX_PLACES = 25;
const MAX_OF_RULE = 100;

interface Occurrence extends Hazard {
  readonly rule: Rule;
  readonly at: Range;
}

/** One finding for each problem on each line, however many of the engines have it. */
export function lintPortability(model: LoadedModel, targets: readonly PortabilityTarget[]): Finding[] {
  if (targets.length === 0) return [];
  const { templates } = model.files;
  const overrides = templates.filter(({ role }) => role === "override");
  const served = overrides.length > 0 ? overrides : templates.filter(({ role }) => role !== "shadowed");
  return served
    .filter(({ pin }, index) => served.findIndex((other) => other.pin === pin) === index)
    .flatMap((copy) => {
      const compiled = unlessRefused(() => model.compiled(copy).jinja);
      return compiled ? findingsIn(copy, compiled, targets) : [];
    });
}

interface Parsed {
  readonly source: string;
  readonly body: Body;
}

/** For all targets, in the order of the source. */
function hazardsIn({ source, body }: Parsed): Occurrence[] {
  const kindsOf = inferKinds(body);
  const mayBe: Context["mayBe"] = (expression, ...kinds) => kinds.some((kind) => kindsOf(expression).has(kind));
  const mustBe: Context["mustBe"] = (expression, kind) => isOnly(kindsOf(expression), kind);
  const identityAt = (node: Expression): string =>
    graphOf(body)
      .termsOf(node)
      .slice(0, 1)
      .map((term) => identityOf(term))
      .join();
  const areSame: Context["areSame"] = (a, b) => identityAt(a) === identityAt(b);
  const macros = new Map<string, Macro>();
  walk(body, (node) => {
    if (node.type === "Macro") macros.set(node.name, node);
  });

  const found: Occurrence[] = [];
  walk(body, (node, ancestors) => {
    const context = { source, ancestors, mayBe, mustBe, areSame, macros };
    for (const rule of PORTABILITY_RULES) {
      const result = rule.inNode?.(node, context);
      if (!result) continue;
      for (const hazard of "problem" in result ? [result] : result)
        if (hazard) found.push({ rule, at: node, ...hazard });
    }
  });
  const tokens = tokenize(source);
  for (const [index, token] of tokens.entries()) {
    for (const rule of PORTABILITY_RULES) {
      const hazard = rule.inToken?.(token, { source, previous: tokens[index - 1] });
      if (hazard) found.push({ rule, at: token, ...hazard });
    }
  }
  return found.toSorted((a, b) => a.at.start - b.at.start);
}

function findingsIn(copy: TemplateCopy, template: Parsed, wanted: readonly PortabilityTarget[]): Finding[] {
  const counts = new Map<string, number>();
  const listed = new Map<string, { lines: number; until: number }>();
  return hazardsIn(template).flatMap(({ rule, targets, problem, rewrite, rare, at }): Finding[] => {
    const engines = targets.filter((target) => wanted.includes(target));
    const message = `on ${engines.join(", ").replace(/, (?!.*,)/, " and ")}, ${problem}`;
    const { lines = 0, until = 0 } = listed.get(message) ?? {};
    if (engines.length === 0 || at.start < until || lines === MAX_PLACES) return [];
    // Notes are counted apart, so that they cannot crowd out a finding that blocks.
    const group = `${rule.id} ${rare === true}`;
    const count = counts.get(group) ?? 0;
    if (count === MAX_OF_RULE) return [];
    counts.set(group, count + 1);
    listed.set(message, { lines: lines + 1, until: template.source.indexOf("\n", at.start) + 1 || Infinity });
    const finding = findingOf(rule, {
      where: copy.label,
      engine: engines.join(", "),
      key: `${problem} ${template.source.slice(at.start, at.end)}`,
      message,
      cause: message,
      repair: rewrite,
      place: placeOf(copy, at),
      targets: engines,
    });
    return [rare ? { ...finding, severity: "low", note: true } : finding];
  });
}
