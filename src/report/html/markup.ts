// The only way into the page: whatever is not already `Markup` is escaped.
import { visible } from "../../jinja/visible.ts";

export class Markup {
  readonly source: string;

  constructor(source: string) {
    this.source = source;
  }
}

export type Content = Markup | string | number | false | undefined | readonly Content[];

const DEFER = '<script type="text/html">';

const escaped = (text: string): string => text.replaceAll(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);

function sourceOf(content: Content): string {
  if (content instanceof Markup) return content.source;
  if (content === false || content === undefined) return "";
  return typeof content === "object" ? content.map(sourceOf).join("") : escaped(visible(String(content)));
}

/** Not named `html`: the formatter would then reflow the markup, and with it the whitespace of prompts. */
export function markup(strings: TemplateStringsArray, ...values: readonly Content[]): Markup {
  return new Markup(strings.map((text, index) => text + sourceOf(values[index])).join(""));
}

/** Text in which every character counts. A real escape character looks unlike the six letters of its escape. */
export function exact(text: string): Content {
  const isUnseen = (part: string): boolean => visible(part) !== part || /(?! )\p{Zs}/u.test(part);
  if (!isUnseen(text)) return text;
  // Tool results are full of tabs and CRs, which hide nothing.
  const kindOf = (part: string): string => (/[\t\r]/.test(part) ? "unseen usual" : "unseen");
  return text
    .split(/([^ -~\n])/u)
    .map((part) => (isUnseen(part) ? markup`<span class="${kindOf(part)}">${part}</span>` : part));
}

/** `exact`, with a sign at each line feed. */
export function exactLines(text: string): Content {
  return text.split("\n").map((line, index) => [index > 0 && markup`<span class="eol"></span>\n`, exact(line)]);
}

/**
 * The browser builds this only when the `details` around it opens, which keeps a large fleet's page quick. A script
 * element cannot hold another, so what is deferred within it is built along with it.
 */
export function deferred(content: Content): Markup {
  return new Markup(DEFER + sourceOf(content).replaceAll(DEFER, "").replaceAll("</script>", "") + "</script>");
}
