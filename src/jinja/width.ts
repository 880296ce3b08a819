const EMOJI = /\p{Emoji_Presentation}|\p{Emoji}\ufe0f/u;
/** The main East Asian blocks. JavaScript has no property for width, and this layer has no dependency. */
const WIDE =
  /^[\u1100-\u115f\u2329\u232a\u2e80-\u303e\u3041-\ua4cf\uac00-\ud7a3\uf900-\ufaff\ufe10-\ufe19\ufe30-\ufe6f\uff01-\uff60\uffe0-\uffe6\u{20000}-\u{3fffd}]/u;

/** Nearly every line is of these alone, and segmenting is slow. */
const NARROW = /^[ -~·…│✓✗]*$/u;

let segmenter: Intl.Segmenter | undefined;

/** The columns that a terminal gives printable text. */
export function columnsOf(text: string): number {
  if (NARROW.test(text)) return text.length;
  let columns = 0;
  for (const { segment } of (segmenter ??= new Intl.Segmenter()).segment(text))
    columns += EMOJI.test(segment) || WIDE.test(segment) ? 2 : 1;
  return columns;
}
