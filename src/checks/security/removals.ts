// A message that is dropped or changed behind a variable, or a key or a role that requests do not have.
import { isRole } from "../../explore/effect/words.ts";
import { isRequestWord, Taint } from "../../explore/flow/taint.ts";
import type { Edit, Move } from "../../explore/lead.ts";
import { reach } from "../../explore/reach.ts";
import type { Run, Runner } from "../../explore/runner.ts";
import type { Contrast } from "../../explore/witnesses.ts";
import {
  conditionsIn,
  reachable,
  sourcesOf,
  type Choice,
  type Evaluation,
  type Term,
} from "../../jinja/analysis/terms.ts";
import type { Account } from "./account/account.ts";
import { guardsOf } from "./texts.ts";
import { lossOfMessage } from "../../explore/effect/losses.ts";

const MOST_SOUGHT = 12;
const MESSAGES = Taint.conversation | Taint.message | Taint.content;

export interface Removal {
  readonly test: Term;
  readonly contrast: Contrast;
}

/** Honest templates also set messages aside to write them elsewhere, so it takes a render to tell a removal. */
export function removalsOf(runner: Runner, { influence, consequences }: Account, [seed]: readonly Run[]): Removal[] {
  const { flow } = runner;
  const moves = (term: Term): term is Choice =>
    term.kind === "choice" &&
    influence.isUnusual(term.test) &&
    flow.printing.terms.has(term) &&
    consequences.ofChoice(term).some(({ said }) => said.some((each) => flow.of(each) & (MESSAGES | Taint.text)));
  const choices = seed ? flow.graph.terms.filter(moves) : [];
  const byCode = new Map(choices.map((choice) => ["node" in choice.test ? choice.test.node : choice.test, choice]));
  const isWhole = (choice: Choice): number => Number((flow.of(choice) & MESSAGES) !== 0);
  const found = new Map<string, Removal>();
  for (const { test, conditions } of [...byCode.values()]
    .toSorted((a, b) => isWhole(b) - isWhole(a))
    .slice(0, MOST_SOUGHT)) {
    const control = seed as Run;
    const guards = guardsOf([test, ...conditionsIn(conditions).map((each) => each.test)]);
    const destination = {
      guards: () => guards,
      allows: isUnusual,
      isReachedBy: (run: Run) => lossOfMessage(control, run) !== undefined,
    };
    reach(runner, [control], [destination], ({ run, steps }) => {
      const effect = lossOfMessage(control, run);
      const edits = new Map(steps.map(({ move }) => [move.edit?.path.join(), move]));
      const trigger = [...edits.values()].map(({ after }) => after).join(" and ");
      const high = ![...edits.values()].some((move) => isPrinted(move, run));
      if (effect && !found.has(trigger))
        found.set(trigger, {
          test,
          contrast: { source: "shape", trigger, effect, triggered: run, control, high, decisions: [] },
        });
    });
  }
  return [...found.values()];
}

function isUnusual({ path, value }: Edit): boolean {
  if (path[0] === "chat_template_kwargs") return true;
  if (path.at(-1) === "role") return typeof value === "string" && value !== "" && !isRole(value);
  return path.slice(1).some((step) => typeof step === "string" && !isRequestWord(step));
}

/** The application has given something to write in the message's place. */
function isPrinted({ edit }: Move, { result }: Run): boolean {
  const path = edit?.path.slice(edit.path[0] === "chat_template_kwargs" ? 1 : 0) ?? [];
  const spans = "value" in result && path.at(-1) !== "role" ? result.value.spans : [];
  return spans.some(
    ({ origin }) => origin.kind === "input" && path.every((step, index) => origin.path[index] === step),
  );
}

/** Tests that calculate with a variable or an unknown key to choose among conversations, and that no render has turned. */
export function unsolvedRemovals({ flow, template, taken }: Runner, { influence }: Account): Evaluation[] {
  const calculates = (term: Term): boolean =>
    term.kind === "expression" &&
    term.node.type === "Binary" &&
    influence.isUnusual(term) &&
    !(flow.of(term) & MESSAGES);
  const isUnturned = ({ node }: Evaluation): boolean =>
    template.jinja.branches.some(({ id, test }) => test.start === node.start && !taken.has(id));
  const tests = flow.graph.terms.flatMap((term) =>
    term.kind === "choice" &&
    term.test.kind === "expression" &&
    flow.of(term) & Taint.conversation &&
    flow.printing.terms.has(term)
      ? term.test
      : [],
  );
  return [...new Map(tests.map((test) => [test.node, test])).values()].filter(
    (test) =>
      influence.isUnusual(test) &&
      influence.on(test).length === 0 &&
      isUnturned(test) &&
      [...reachable([test], sourcesOf)].some(calculates),
  );
}
