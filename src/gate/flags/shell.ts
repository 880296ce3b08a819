import { visible } from "../../jinja/visible.ts";

/** One word for a POSIX shell, whatever `text` holds. What a terminal would act on is spelled as bytes. */
export function shellWord(text: string): string {
  if (/^[\w/.-][\w/.,:=@+-]*$/.test(text)) return text;
  // A CI runner takes `##[` anywhere in a line for a command.
  if (visible(text) === text && !/\n|##/.test(text)) return `'${text.replaceAll("'", String.raw`'\''`)}'`;
  const escaped = text.replaceAll(/[^\w/. -]/gu, (character) =>
    Buffer.from(character)
      .toString("hex")
      .replaceAll(/../g, String.raw`\x$&`),
  );
  return `$'${escaped}'`;
}
