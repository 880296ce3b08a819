import { unlessRefused } from "../../chat/attempt.ts";
import { reachedBranches } from "../../explore/coverage/reached.ts";
import type { Case } from "../../conversation/case.ts";
import { normalizeNewlines } from "../../jinja/position.ts";
import type { Range } from "../../jinja/syntax/ast.ts";
import type { Branch } from "../../jinja/trace.ts";
import type { LoadedModel } from "../../model/loaded-model.ts";
import type { TemplateCopy } from "../../model/model.ts";
import type { Change } from "../diff-report.ts";
import type { TemplateEvidence } from "../report.ts";
import type { EditedToken } from "./edits.ts";
import { branchEvidence, sourceEvidence } from "../evidence.ts";

/** Which branches of a template the conversations take. */
export interface Reach {
  readonly copy: TemplateCopy;
  readonly branches: readonly Branch[];
  readonly reached: ReadonlySet<number>;
}

/** For each template that renders one of the cases. */
export function reachOf(model: LoadedModel, cases: readonly Case[]): Reach[] {
  const reached = reachedBranches(model, cases);
  return model.files.templates.flatMap((copy) => {
    const taken = reached.get(copy.label);
    const branches = unlessRefused(() => model.compiled(copy).jinja.branches);
    return taken && branches ? [{ copy, branches, reached: taken }] : [];
  });
}

export function branchCount(reaches: readonly Reach[]): { reached: number; total: number } {
  const all = reaches.flatMap(({ branches, reached }) => branches.map(({ id }) => reached.has(id)));
  return { reached: all.filter(Boolean).length, total: all.length };
}

/** The lines whose edits lie in a branch that no conversation took, or in a condition that none met. */
export function unreachedLines(edits: readonly EditedToken[], reaches: Change<Reach | undefined>): number[] {
  const isUnreached = ({ side, start }: EditedToken): boolean => {
    const reach = reaches[side];
    if (!reach) return false;
    const holds = (range: Range): boolean => range.start <= start && start < range.end;
    const around = reach.branches.filter(({ kind, body, test }) => (holds(test) ? kind === "then" : holds(body)));
    // `{% if false %}` is a way to write a comment.
    const isOff = ({ kind, test }: Branch): boolean =>
      kind === "then" && /^[Ff]alse$/.test(normalizeNewlines(reach.copy.text).slice(test.start, test.end));
    return around.some(({ id }) => !reach.reached.has(id)) && !around.some(isOff);
  };
  return [...new Set(edits.filter(isUnreached).map(({ line }) => line))].toSorted((a, b) => a - b);
}

export function templateEvidence({ copy, branches, reached }: Reach): TemplateEvidence {
  return sourceEvidence(
    copy,
    branchEvidence(normalizeNewlines(copy.text), branches, (id) => reached.has(id)),
  );
}
