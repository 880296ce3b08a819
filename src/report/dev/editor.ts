// CodeMirror, coloured by the engine's own lexer.
import { highlightedLines } from "../html/highlight.ts";
import { element } from "./dom.ts";
import { defaultKeymap, history, historyKeymap, isolateHistory } from "@codemirror/commands";
import { lintGutter, lintKeymap, setDiagnostics, type Diagnostic } from "@codemirror/lint";
import { highlightSelectionMatches, search, searchKeymap } from "@codemirror/search";
import { RangeSetBuilder, StateEffect, StateField } from "@codemirror/state";
import {
  Decoration,
  EditorView,
  highlightActiveLineGutter,
  highlightSpecialChars,
  keymap,
  lineNumbers,
  type DecorationSet,
} from "@codemirror/view";

function coloursOf(source: string): DecorationSet {
  const colours = new RangeSetBuilder<Decoration>();
  let offset = 0;
  for (const runs of highlightedLines(source)) {
    for (const { text, kind } of runs) {
      if (kind) colours.add(offset, offset + text.length, Decoration.mark({ class: kind }));
      offset += text.length;
    }
    offset++;
  }
  return colours.finish();
}

const colours = StateField.define<DecorationSet>({
  create: ({ doc }) => coloursOf(doc.toString()),
  update(before, { docChanged, newDoc, changes }) {
    if (!docChanged) return before;
    const after = coloursOf(newDoc.toString());
    // Half a tag cannot be lexed, and the colours should not flicker while it is typed.
    return after.size > 0 ? after : before.map(changes);
  },
  provide: (field) => EditorView.decorations.from(field),
});

const indents = EditorView.decorations.of(({ state: { doc }, viewport }) => {
  const lines = new RangeSetBuilder<Decoration>();
  for (let number = doc.lineAt(viewport.from).number; number <= doc.lineAt(viewport.to).number; number++) {
    const { from, text } = doc.line(number);
    lines.add(from, from, Decoration.line({ attributes: { style: `--indent: ${text.search(/[^ ]|$/)}` } }));
  }
  return lines.finish();
});

const pointAt = StateEffect.define<number | undefined>();
const pointedLine = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(before, { effects, changes }) {
    const effect = effects.findLast((each) => each.is(pointAt));
    if (!effect?.is(pointAt)) return before.map(changes);
    return Decoration.set(effect.value === undefined ? [] : Decoration.line({ class: "linked" }).range(effect.value));
  },
  provide: (field) => EditorView.decorations.from(field),
});

export interface EditorEvents {
  edited(): void;
  /** The pointer or the cursor came to a line. */
  pointed(line: number | undefined): void;
}

export class Editor {
  readonly #view: EditorView;
  #marks: { failure: Diagnostic[]; checks: Diagnostic[] } = { failure: [], checks: [] };

  constructor(doc: string, events: EditorEvents) {
    const extensions = [
      lineNumbers(),
      lintGutter(),
      highlightActiveLineGutter(),
      highlightSelectionMatches(),
      history(),
      search(),
      highlightSpecialChars({ addSpecialChars: /[\p{Cf}\p{Default_Ignorable_Code_Point}]/u }),
      // Tab stays the browser's, so that the keyboard can leave the editor.
      keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap, ...lintKeymap]),
      colours,
      indents,
      pointedLine,
      EditorView.lineWrapping,
      EditorView.cspNonce.of(element("script").nonce ?? ""),
      EditorView.contentAttributes.of({ "aria-label": "Template", tabindex: "0" }),
      EditorView.domEventHandlers({
        mousemove: (event, view) => events.pointed(view.state.doc.lineAt(view.posAtCoords(event, false)).number),
        mouseleave: () => events.pointed(undefined),
      }),
      EditorView.updateListener.of(({ docChanged, selectionSet, changes, state }) => {
        if (docChanged) {
          const moved = (mark: Diagnostic): Diagnostic => ({
            ...mark,
            from: changes.mapPos(mark.from),
            to: changes.mapPos(mark.to),
          });
          this.#marks = { failure: this.#marks.failure.map(moved), checks: this.#marks.checks.map(moved) };
          events.edited();
        }
        if (selectionSet) events.pointed(state.doc.lineAt(state.selection.main.head).number);
      }),
    ];
    this.#view = new EditorView({ doc, extensions, parent: element("editor") });
  }

  get text(): string {
    return this.#view.state.doc.toString();
  }

  /** One step that can be undone. What the two texts start and end with stays, and the cursor with it. */
  replace(text: string): void {
    const old = this.text;
    const most = Math.min(old.length, text.length);
    let [from, kept] = [0, 0];
    while (from < most && old[from] === text[from]) from++;
    while (from + kept < most && old.at(-1 - kept) === text.at(-1 - kept)) kept++;
    const changes = { from, to: old.length - kept, insert: text.slice(from, text.length - kept) };
    this.#view.dispatch({ changes, annotations: isolateHistory.of("full") });
  }

  mark(kind: "failure" | "checks", marks: readonly Diagnostic[]): void {
    if (marks.length + this.#marks[kind].length === 0) return;
    const { state } = this.#view;
    const inside = (offset: number): number => Math.min(offset, state.doc.length);
    this.#marks[kind] = marks.map((mark) => ({ ...mark, from: inside(mark.from), to: inside(mark.to) }));
    this.#view.dispatch(setDiagnostics(state, Object.values(this.#marks).flat()));
  }

  /** Highlights a line, and scrolls the editor to it. The page stays where it is, under the pointer. */
  point(line: number | undefined): void {
    const start = line === undefined ? undefined : this.#startOf(line);
    this.#view.dispatch({ effects: pointAt.of(start) });
    if (start === undefined) return;
    const { scrollDOM } = this.#view;
    const { top, bottom } = this.#view.lineBlockAt(start);
    if (top < scrollDOM.scrollTop || bottom > scrollDOM.scrollTop + scrollDOM.clientHeight)
      scrollDOM.scrollTop = top - scrollDOM.clientHeight / 3;
  }

  goTo(line: number): void {
    const anchor = this.#startOf(line);
    this.#view.focus();
    this.#view.dispatch({
      selection: { anchor },
      effects: EditorView.scrollIntoView(anchor, { y: "nearest", yMargin: 60 }),
    });
  }

  #startOf(line: number): number {
    const { doc } = this.#view.state;
    return doc.line(Math.max(1, Math.min(line, doc.lines))).from;
  }
}
