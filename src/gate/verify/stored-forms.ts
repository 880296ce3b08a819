// llama-server edits a template as it loads it. A pin is matched by undoing those edits.
import { GUARDS, SWITCHED_OFF } from "../../servers/llama-server/guards.ts";

const MOST_PLACES = 50;

export interface StoredForm {
  readonly text: string;
  /** It has a guard that the served text lacks. */
  readonly guarded: boolean;
}

/** The texts that llama-server shows as `served`, the plainest first. */
export function storedForms(served: string): StoredForm[] {
  return [served, ...withGuards(served)].flatMap((form) =>
    withNewlines(form).map((text) => ({ text, guarded: form !== served })),
  );
}

/** With a guard at any one place, or at all of them. */
function withGuards(served: string): string[] {
  const pieces = served.split(SWITCHED_OFF);
  const places = [...pieces.keys()].slice(1, MOST_PLACES + 1);
  return GUARDS.flatMap(({ marker, tag }) => {
    const restoredAt = (place: number): string =>
      pieces.slice(0, place).join(SWITCHED_OFF) + tag + pieces.slice(place).join(SWITCHED_OFF);
    return [...places.map(restoredAt), pieces.join(tag)].filter((text) => text.includes(marker));
  });
}

/** It makes newlines LF and drops a final one, as Jinja does. */
function withNewlines(served: string): string[] {
  const forms = served.endsWith("\n") ? [`${served}\n`] : [served, `${served}\n`];
  return [...forms, ...forms.map((text) => text.replaceAll("\n", "\r\n"))];
}
