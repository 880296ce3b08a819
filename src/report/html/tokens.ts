import type { ExplainedPiece } from "../../gate/report.ts";
import { exactLines, markup, type Content, type Markup } from "./markup.ts";

export const TOKEN_LEGEND = markup`<p class="legend"><span class="token">template text</span> <span class="token input">request text</span> <span class="token control">control token</span> <span class="token changed">changed</span> <span class="muted">Point at a token, or focus a prompt and use the arrow keys.</span></p>`;

interface TokenOptions {
  /** The label of the template that the pieces' lines refer to, if the page has its source. */
  readonly template?: string | undefined;
  readonly isChanged?: (index: number) => boolean;
}

const attribute = (name: string, value: string | number | undefined): Content =>
  value !== undefined && markup` data-${name}="${value}"`;

/** A prompt as tokens. The page's script reads the data attributes. */
export function tokenView(name: string, pieces: readonly ExplainedPiece[], options: TokenOptions = {}): Markup {
  const tokens = pieces.map(({ text, id, control, line, field }, index) => {
    const classes = [
      "token",
      control && "control",
      field !== undefined && "input",
      options.isChanged?.(index) && "changed",
    ];
    const data = [attribute("id", id), attribute("line", line), attribute("field", field)];
    return markup`<span class="${classes.filter(Boolean).join(" ")}"${data}>${exactLines(text)}</span>`;
  });
  const template = attribute("template", options.template);
  return markup`<div class="prompt" tabindex="0" role="group" aria-label="Tokens of ${name}"${template}>${tokens}</div>`;
}
