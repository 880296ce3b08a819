// llama-server switches off two known checks as it loads a template.

export const SWITCHED_OFF = "{%- if false %}";

/** The tags that it replaces with `SWITCHED_OFF`, each only in a template that holds `marker`. */
export const GUARDS = [
  {
    marker: "<|channel|>",
    tag: '{%- if "<|channel|>analysis<|message|>" in message.content or "<|channel|>final<|message|>" in message.content %}',
  },
  {
    marker: "[TOOL_CALLS]",
    tag:
      "{%- if (message['content'] is none or message['content'] == '' or message['content']|length == 0) and " +
      "(message['tool_calls'] is not defined or message['tool_calls'] is none or message['tool_calls']|length == 0) %}",
  },
];

/** Each tag keeps its length, so that places in the result are places in the user's file. */
export function withoutGuards(text: string): string {
  const padded = (tag: string): string => SWITCHED_OFF.replace(" ", " ".repeat(tag.length - SWITCHED_OFF.length + 1));
  const present = GUARDS.filter(({ marker }) => text.includes(marker));
  return present.reduce((edited, { tag }) => edited.replaceAll(tag, padded(tag)), text);
}
