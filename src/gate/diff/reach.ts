import { attempt } from "../../chat/attempt.ts";
import { reachedBranches } from "../../checks/coverage/reached.ts";
import { linesOf, sourceEdits } from "../../checks/source-diff.ts";
import type { Case } from "../../checks/subject.ts";
import { positionAt } from "../../jinja/position.ts";
import type { Branch } from "../../jinja/trace.ts";
import type { LoadedModel } from "../../model/loaded-model.ts";
import type { TemplateCopy } from "../../model/model.ts";

/** Which branches of a template the conversations take. */
export interface Reach {
  readonly copy: TemplateCopy;
  readonly total: number;
  readonly missed: readonly Branch[];
}

/** For each template that renders one of the cases. */
export function reachOf(model: LoadedModel, cases: readonly Case[]): Reach[] {
  const selected = cases.map(({ request }) => attempt(() => model.select(request)));
  const reached = reachedBranches(model, cases);
  return [...new Set(selected.flatMap((each) => ("value" in each ? [each.value] : [])))].map((copy) => {
    const compiled = attempt(() => model.compiled(copy).jinja.branches);
    const branches = "value" in compiled ? compiled.value : [];
    return { copy, total: branches.length, missed: branches.filter(({ id }) => !reached.get(copy.label)?.has(id)) };
  });
}

/** The edited lines, against `other`, that hold code which no conversation ran. */
export function unreachedEdits({ copy, missed }: Reach, other: TemplateCopy): number[] {
  const source = linesOf(copy.text).join("");
  // A branch with no code of its own, such as an absent `else`, hides no edit.
  const bodies = missed
    .filter(({ body, test }) => body.start !== test.start)
    .map(({ body }) => {
      const code = source.slice(body.start, body.end);
      const first = body.end - code.trimStart().length;
      return [first, body.start + code.trimEnd().length].map((offset) => positionAt(source, offset).line);
    });
  return sourceEdits(other.text, copy.text)
    .flatMap(({ line, added }) => added.map((_, index) => line + index))
    .filter((line) => bodies.some(([first = 0, last = 0]) => first <= line && line <= last));
}

const POSITION_KEYS = new Set(["start", "end", "nameRange"]);

/** Templates that parse to the same tree render every conversation alike, tried or not. */
export function isSameProgram(model: LoadedModel, copies: readonly TemplateCopy[]): boolean {
  const shape = (key: string, value: unknown): unknown => {
    if (POSITION_KEYS.has(key)) return undefined;
    return typeof value === "bigint" ? { integer: String(value) } : value;
  };
  const trees = attempt(() => copies.map((copy) => JSON.stringify(model.compiled(copy).jinja.body, shape)));
  return "value" in trees && new Set(trees.value).size === 1;
}
