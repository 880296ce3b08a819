// llama-server edits a template as it loads it. A pin is matched by undoing those edits.

const SWITCHED_OFF = "{%- if false %}";
const MOST_PLACES = 50;

/** The tags that it replaces with `SWITCHED_OFF`. Each makes a template refuse a message that the server may send. */
const GUARDS = [
  '{%- if "<|channel|>analysis<|message|>" in message.content or "<|channel|>final<|message|>" in message.content %}',
  "{%- if (message['content'] is none or message['content'] == '' or message['content']|length == 0) and " +
    "(message['tool_calls'] is not defined or message['tool_calls'] is none or message['tool_calls']|length == 0) %}",
];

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

function withGuards(served: string): string[] {
  const pieces = served.split(SWITCHED_OFF);
  return pieces.slice(1, MOST_PLACES + 1).flatMap((_, index) => {
    const [before, after] = [pieces.slice(0, index + 1), pieces.slice(index + 1)];
    return GUARDS.map((guard) => before.join(SWITCHED_OFF) + guard + after.join(SWITCHED_OFF));
  });
}

/** It makes newlines LF and drops a final one, as Jinja does. */
function withNewlines(served: string): string[] {
  const forms = served.endsWith("\n") ? [`${served}\n`] : [served, `${served}\n`];
  return [...forms, ...forms.map((text) => text.replaceAll("\n", "\r\n"))];
}
