import type { Change } from "../../gate/diff-report.ts";
import type { ExplainedPiece, ShownPrompt } from "../../gate/report.ts";
import { counted } from "../wording.ts";
import { changedItems } from "./compare.ts";
import { exactLines, markup, type Content, type Markup } from "./markup.ts";
import { sideBySide } from "./parts.ts";

/** Equal tokens that stay in view beside a change. */
const CONTEXT_TOKENS = 16;
const FEWEST_FOLDED = 12;

export function tokenLegend(withChanges: boolean): Markup {
  const kinds = [
    ["", "template text"],
    ["input", "request text"],
    ["control", "control token"],
    ["control forged", "typed control token"],
    ...(withChanges ? [["changed", "changed"]] : []),
  ];
  const samples = kinds.map(([kind, label]) => markup`<span class="token ${kind}">${label}</span> `);
  return markup`<p class="legend">${samples}<span class="muted">Point at a token, or focus a prompt and use the arrow keys.</span></p>`;
}

interface TokenOptions {
  /** The label of the template that the pieces' lines refer to, if the page has its source. */
  readonly template?: string | undefined;
  readonly isChanged?: (index: number) => boolean;
  /** The length of each stretch that starts out folded, by its first index. */
  readonly folds?: ReadonlyMap<number, number>;
}

const attribute = (name: string, value: string | number | undefined): Content =>
  value !== undefined && markup` data-${name}="${value}"`;

export const unitOf = (pieces: readonly ExplainedPiece[]): string => (pieces[0]?.id === undefined ? "span" : "token");

/** An edit of whitespace is the commonest kind, so the spaces that it adds or removes can be counted. */
const withSpacesShown = (text: string): Content =>
  text
    .split(/( {2,}|(?<!\S) (?!\S))/)
    .map((part, index) => (index % 2 === 0 ? exactLines(part) : markup`<span class="spaces">${part}</span>`));

export function tokenView(name: string, pieces: readonly ExplainedPiece[], options: TokenOptions = {}): Markup {
  const template = attribute("template", options.template);
  return markup`<div class="prompt" tabindex="0" role="group" aria-label="Tokens of ${name}"${template}>${tokenSpans(pieces, options)}</div>`;
}

/** The page's script reads the data attributes. */
export function tokenSpans(pieces: readonly ExplainedPiece[], options: TokenOptions): Content {
  let foldEnd = 0;
  return pieces.map(({ text, id, control, forged, line, field }, index) => {
    const isChanged = options.isChanged?.(index);
    const classes = [
      "token",
      control && "control",
      forged && "forged",
      field !== undefined && "input",
      isChanged && "changed",
    ];
    const folded = options.folds?.get(index);
    if (folded) foldEnd = index + folded;
    const data = [attribute("id", id), attribute("line", line || undefined), attribute("field", field)];
    return [
      folded !== undefined &&
        markup`<button class="unfold" aria-label="${counted(folded, `equal ${unitOf(pieces)}`)}"></button>`,
      markup`<span class="${classes.filter(Boolean).join(" ")}"${data}${index < foldEnd && markup` hidden`}>${isChanged ? withSpacesShown(text) : exactLines(text)}</span>`,
    ];
  });
}

export function changedPieces(pieces: Change<readonly ExplainedPiece[]>): Change<boolean[]> {
  const hasIds = [pieces.old, pieces.new].every((side) => unitOf(side) === "token");
  const identities = (side: readonly ExplainedPiece[]): unknown[] => side.map(({ id, text }) => (hasIds ? id : text));
  return changedItems({ old: identities(pieces.old), new: identities(pieces.new) });
}

/** Two prompts side by side, with what only one has marked, and long stretches that both have folded. */
export function comparedPrompts(name: string, prompts: Change<ShownPrompt>, titles: Change<string>): Markup {
  const changed = changedPieces({ old: prompts.old.pieces, new: prompts.new.pieces });
  const folds = foldsOf(changed);
  const side = (which: keyof Change<unknown>): [string, Content] => {
    const { pieces, template, error } = prompts[which];
    if (error !== undefined) return [titles[which], markup`<p><b>Refused:</b> ${error}</p>`];
    const options = { template, folds: folds[which], isChanged: (index: number) => changed[which][index] === true };
    return [titles[which], tokenView(`${name}, ${titles[which].toLowerCase()}`, pieces, options)];
  };
  return sideBySide(side("old"), side("new"));
}

/** The sides are walked together, so that the place of an insertion stays in view on the side that lacks it. */
function foldsOf(changed: Change<readonly boolean[]>): Change<Map<number, number>> {
  const folds = { old: new Map<number, number>(), new: new Map<number, number>() };
  for (let [left, right] = [0, 0]; left < changed.old.length && right < changed.new.length;) {
    let length = 0;
    while (changed.old[left + length] === false && changed.new[right + length] === false) length++;
    const isLast = left + length === changed.old.length && right + length === changed.new.length;
    const lead = left + right === 0 ? 0 : CONTEXT_TOKENS;
    const folded = length - lead - (isLast && lead > 0 ? 0 : CONTEXT_TOKENS);
    if (folded >= FEWEST_FOLDED) {
      folds.old.set(left + lead, folded);
      folds.new.set(right + lead, folded);
    }
    [left, right] = [left + length, right + length];
    while (changed.old[left]) left++;
    while (changed.new[right]) right++;
  }
  return folds;
}
