import type { ExplainedPiece } from "../../gate/report.ts";
import { exactLines, markup, type Content, type Markup } from "./markup.ts";

export function tokenLegend(withChanges: boolean): Markup {
  const kinds = [
    ["", "template text"],
    ["input", "request text"],
    ["control", "control token"],
    ...(withChanges ? [["changed", "changed"]] : []),
  ];
  const samples = kinds.map(([kind, label]) => markup`<span class="token ${kind}">${label}</span> `);
  return markup`<p class="legend">${samples}<span class="muted">Point at a token, or focus a prompt and use the arrow keys.</span></p>`;
}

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
