// Draws the prompt in blocks of lines. Of a long one, only the blocks in view hold up a keystroke.
import type { ExplainedPiece } from "../../gate/report.ts";
import { tokenSpans } from "../html/tokens.ts";
import { element, show } from "./dom.ts";
import { showTokensOfLine } from "./links.ts";

/** Blocks are cut by lines, not by tokens, so that typing moves no text from one to the next. */
const BLOCK_LINES = 20;
/** A prompt of so few is drawn whole. */
const FEW_TOKENS = 600;
const PAUSE_MS = 250;

let timer: ReturnType<typeof setTimeout> | undefined;

function blockStarts(pieces: readonly ExplainedPiece[]): number[] {
  const lineStarts = [...pieces.keys()].filter((index) => index === 0 || pieces[index - 1]?.text.endsWith("\n"));
  return lineStarts.filter((_, line) => line % BLOCK_LINES === 0);
}

export function showTokens(pieces: readonly ExplainedPiece[], changed: readonly boolean[] = []): void {
  const [tokens, starts] = [element("tokens"), blockStarts(pieces)];
  const isLong = tokens.classList.toggle("long", pieces.length > FEW_TOKENS);
  while (tokens.children.length > starts.length) tokens.lastElementChild?.remove();
  while (tokens.children.length < starts.length) tokens.append(document.createElement("div"));

  const view = element("prompt").getBoundingClientRect();
  const blocks = [...tokens.children].map((block, index) => {
    const [start = 0, end] = [starts[index], starts[index + 1]];
    const { top, bottom } = block.getBoundingClientRect();
    return {
      isUrgent: !isLong || !block.hasChildNodes() || (bottom > view.top && top < view.bottom),
      draw: () =>
        show(block, tokenSpans(pieces.slice(start, end), { isChanged: (at) => changed[start + at] === true })),
    };
  });
  for (const { draw } of blocks.filter(({ isUrgent }) => isUrgent)) draw();
  showTokensOfLine();

  const rest = blocks.filter(({ isUrgent }) => !isUrgent);
  const drawNext = (): void => {
    rest.shift()?.draw();
    if (rest.length > 0) timer = setTimeout(drawNext);
    else showTokensOfLine();
  };
  clearTimeout(timer);
  if (rest.length > 0) timer = setTimeout(drawNext, PAUSE_MS);
}
