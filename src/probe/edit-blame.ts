import type { TemplateCopy } from "../model/model.ts";
import { linesOf, sourceEdits, type Edit } from "./source-diff.ts";
import { templateCopy } from "../model/template-copy.ts";
import { LoadedModel } from "../model/loaded-model.ts";
import { blamed, type Conversation } from "./blame.ts";
import { placeOf, type Place } from "./place.ts";
import { firstDifference } from "./difference.ts";
import { unlessRefused } from "../chat/attempt.ts";
import { clockOf } from "../conversation/clock.ts";

const MAX_TRIED_EDITS = 60;

/** The template as it would be without each one of `edits`. */
export function undoneEdits(copy: TemplateCopy, edits: readonly Edit[]): { edit: Edit; copy: TemplateCopy }[] {
  const lines = linesOf(copy.text);
  return edits.slice(0, MAX_TRIED_EDITS).map((edit) => {
    const text = lines.toSpliced(edit.line - 1, edit.added.length, ...edit.removed).join("");
    return { edit, copy: templateCopy({ ...copy, text }) };
  });
}

/**
 * Finds which edit to a template changed a prompt, by undoing the edits one at a time. The line that prints the
 * difference is often innocent: a removed dash lets out the newline of the line above.
 */
export class EditBlame {
  readonly #model: LoadedModel;
  readonly #copy: TemplateCopy;
  readonly #old: TemplateCopy;
  readonly #undone: readonly { edit: Edit; copy: TemplateCopy }[];

  constructor(model: LoadedModel, copy: TemplateCopy, oldText: string) {
    this.#model = model;
    this.#copy = copy;
    this.#old = templateCopy({ ...copy, text: oldText });
    this.#undone = undoneEdits(copy, sourceEdits(oldText, copy.text));
  }

  /** Undefined when the old template gives the same result, so that the cause lies elsewhere. */
  placeFor(conversation: Conversation): Place | undefined {
    const [before, after] = [this.#old, this.#copy].map((copy) => this.#prompt(copy, conversation));
    if (before === after) return undefined;
    const agreement = (prompt: string | undefined): number => {
      if (prompt === before) return Infinity;
      return prompt === undefined || before === undefined ? -1 : firstDifference(before, prompt);
    };
    const today = agreement(after);
    const printer = blamed(this.#model.using(this.#copy), conversation, today);
    const culprit = this.#undone.find(({ copy }) => agreement(this.#prompt(copy, conversation)) > today);
    const edit = culprit?.edit ?? (this.#undone.length === 1 ? this.#undone[0]?.edit : undefined);
    if (!edit) return printer;

    const inside =
      printer?.line !== undefined && printer.line > edit.line && printer.line < edit.line + edit.added.length;
    const lines = linesOf(this.#copy.text);
    const line = inside ? (printer.line ?? edit.line) : Math.max(1, Math.min(edit.line, lines.length));
    const start = lines.slice(0, line - 1).join("").length;
    return placeOf(this.#copy, { start, end: start + (lines[line - 1] ?? "").replace(/\n$/, "").length });
  }

  #prompt(copy: TemplateCopy, conversation: Conversation): string | undefined {
    return unlessRefused(() => this.#model.using(copy).render(conversation.request, { now: clockOf(conversation) }));
  }
}
