import type { LaunchFlags } from "../../gate/flags/flags.ts";
import { oneLine } from "../wording.ts";
import { page, styleOf, type TextOptions } from "./style.ts";
import { shellWord } from "../../gate/flags/shell.ts";

/** The last line is the flags. All the others are a shell's comments, so that the whole can be pasted or evaluated. */
export function formatFlags({ source, server, flags, notes, line }: LaunchFlags, options: TextOptions): string {
  const style = styleOf(options);
  const comment = (text: string): string => `# ${oneLine(text)}`.trimEnd();
  const said = (level: string): string[] => notes.filter((each) => each.level === level).map(({ message }) => message);
  return page([
    style.bold(comment(`Flags for ${source} on ${server.name} ${server.version}`)),
    ...flags.map(({ flag, value, reason }) =>
      comment(`${value === undefined ? flag : `${flag} ${shellWord(value)}`} — ${reason}`),
    ),
    ...said("note").map((message) => style.dim(comment(`Note: ${message}`))),
    ...said("warning").map((message) => style.yellow(comment(`Warning: ${message}`))),
    line,
  ]);
}
