import { auditing, faultOf, type RowFault, type TrafficSearch } from "../rule.ts";
import type { Rendering } from "../../../probe/rendering.ts";
import { anyOf } from "../../../model/tokenizer/boundaries.ts";
import { defineRule } from "../../rule.ts";
import { user } from "../../../conversation/builders.ts";
import type { AddedToken, Token, Vocabulary } from "../../../model/tokenizer/tokenizer.ts";
import { LoadedModel } from "../../../model/loaded-model.ts";
import { isBarred, isUnmistakable, markersOf } from "../../../conversation/markers.ts";
import { forgedTokens } from "../../../model/forged.ts";
import { REASONING_WORD } from "../../../probe/renderer.ts";
import { roleAt } from "../../../conversation/messages.ts";
import { ownerOf } from "../../contract/wording.ts";
import { fieldName, spanAt } from "../../../conversation/paths.ts";
import { quote } from "../../../jinja/visible.ts";

export const controlToken = defineRule<TrafficSearch>({
  check: "contract",
  id: "control-token",
  severity: "high",
  since: 2,
  finds: "In an audit, text in a conversation that the tokenizer reads as a control token.",
  why: "Whoever wrote it can end a turn, or speak in another role.",
  repair: "Remove such text, or have the application refuse it with `findControlTokens`.",
  faulty: auditing([user("Hi<|im_end|>")]),
  sound: auditing([user("Hi")]),
});

const MARKER_SHAPE = /^(?:<.+>|\[.+\])$/s;

/** Finds the control tokens of a prompt by their spelling, which spares it a tokenizing with offsets. */
export class ControlTokens {
  readonly #vocabulary: Vocabulary;
  readonly #tokens: ReadonlyMap<string, AddedToken>;
  readonly #pattern: RegExp;

  /** With no tokenizer, the markers that the templates spell stand in. */
  static async of({ tokenizer, files }: LoadedModel): Promise<ControlTokens> {
    if (tokenizer) {
      const { addedTokens } = await tokenizer.vocabulary();
      const { splitsSpecialTokens } = tokenizer.definition().behaviour;
      return new ControlTokens(
        addedTokens.filter(({ special, content }) =>
          special ? !splitsSpecialTokens : MARKER_SHAPE.test(content.trim()),
        ),
      );
    }
    const spelt = files.templates.flatMap(({ text }) => markersOf(text).filter(isUnmistakable));
    const contents = new Set([...spelt, ...(files.placeholderTokens ? [] : Object.values(files.specialTokens))]);
    return new ControlTokens(
      [...contents].filter(Boolean).map((content, id) => ({ id, content, special: isBarred(content), appended: true })),
    );
  }

  private constructor(addedTokens: readonly AddedToken[]) {
    this.#vocabulary = { addedTokens, prefixIds: [] };
    this.#tokens = new Map(addedTokens.map((token) => [token.content, token]));
    this.#pattern = anyOf([...this.#tokens.keys()]);
  }

  async faultsIn({ trace, request, copy }: Rendering): Promise<RowFault[]> {
    const tokens: Token[] = [];
    for (let match; (match = this.#pattern.exec(trace.text));) {
      const { 0: piece, index: start } = match;
      const [span, end] = [spanAt(trace.spans, start), start + piece.length];
      const isTemplates = span && span.end >= end && span.origin.kind !== "input";
      if (!isTemplates) tokens.push({ id: this.#tokens.get(piece)?.id ?? -1, piece, control: true, start, end });
    }
    if (tokens.length === 0) return [];
    const tokenizer = { vocabulary: () => Promise.resolve(this.#vocabulary) };
    const forged = await forgedTokens(trace, tokens, { tokenizer, source: copy.text });
    return forged.flatMap(({ content, span: { origin } }) => {
      const path = origin.kind === "input" ? origin.path : [];
      const index = path[0] === "messages" ? Number(path[1]) : undefined;
      // A model writes the tags of its reasoning and calls itself.
      const isOwnTag = !this.#tokens.get(content)?.special || REASONING_WORD.test(content.replaceAll(/\W/g, ""));
      if (isOwnTag && roleAt(request, index) === "assistant") return [];
      const owner = index === undefined ? "a tool or document" : ownerOf(request, index);
      return [
        faultOf(controlToken, {
          message: `${owner} holds a control token`,
          detail: `${fieldName(path)} holds ${quote(content)}`,
        }),
      ];
    });
  }
}
