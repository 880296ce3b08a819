import type { Region, ResponseTemplate } from "./schema.ts";
import { anyOfPattern } from "../../../jinja/text/pattern.ts";

/** A stretch of a reply that belongs to one field. */
export interface Stretch {
  readonly field: string;
  readonly text: string;
  /** The named groups of its delimiters. */
  readonly groups: Readonly<Record<string, string>>;
}

/** The longest wins where several match at one place. */
export function anyOf(texts: readonly string[]): RegExp {
  return new RegExp(anyOfPattern(texts), "g");
}

const openerOf = ({ open, open_pattern: pattern }: Region): RegExp | undefined => (open ? anyOf(open) : pattern);
const closerOf = ({ close, close_pattern: pattern }: Region): RegExp | undefined => (close ? anyOf(close) : pattern);

function search(pattern: RegExp | undefined, text: string, from: number): RegExpExecArray | undefined {
  if (!pattern) return undefined;
  pattern.lastIndex = from;
  return pattern.exec(text) ?? undefined;
}

const endOf = (match: RegExpExecArray): number => match.index + match[0].length;

/** The part of a prompt that is read as the start of the reply. */
export function afterAnchor(template: ResponseTemplate, prompt: string): string {
  const anchor = template.start_anchor_pattern ?? anyOf(template.start_anchor ?? []);
  const last = [...prompt.matchAll(anchor)].at(-1);
  return last ? prompt.slice(endOf(last)) : prompt;
}

/** Text outside every field belongs to the one that has no opener, or else to the content. */
export function stretchesOf({ fields }: ResponseTemplate, text: string): Stretch[] {
  const regions = Object.entries(fields).flatMap(([field, region]) =>
    region ? [{ field, opener: openerOf(region), closer: closerOf(region) }] : [],
  );
  const outside = regions.find(({ opener }) => !opener) ?? {
    field: fields.content ? "" : "content",
    closer: undefined,
  };
  const stretches: Stretch[] = [];
  for (let at = 0; at < text.length;) {
    const delimiters = [...regions, { opener: outside.closer, field: undefined, closer: undefined }];
    const [next] = delimiters
      .flatMap((region) => {
        const match = search(region.opener, text, at);
        return match?.[0] ? [{ ...region, match }] : [];
      })
      .toSorted((a, b) => a.match.index - b.match.index || endOf(b.match) - endOf(a.match));
    stretches.push({ field: outside.field, text: text.slice(at, next?.match.index), groups: {} });
    if (!next) break;
    at = endOf(next.match);
    if (next.field === undefined) continue;
    const close = search(next.closer, text, at);
    const groups = { ...next.match.groups, ...close?.groups };
    stretches.push({ field: next.field, text: text.slice(at, close?.index), groups });
    at = close ? endOf(close) : text.length;
  }
  return stretches;
}
