import type { JsonObject } from "../jinja/json.ts";

/**
 * A fleet of one small model, `model/`, given as what differs from a sound one. That one has `chatml()` for its
 * template, the tokens `<|im_start|>`, `<|im_end|>` and `<|endoftext|>`, and stops on `<|im_end|>`.
 */
export interface Example {
  /** The text of model/chat_template.jinja. */
  readonly template?: string;
  /**
   * By path from the config's folder. An object is laid over the JSON in the file, or for a `.gguf` over the header of
   * the model's conversion. Null deletes the file.
   */
  readonly files?: Readonly<Record<string, string | JsonObject | null>>;
  /** Keys of the model's entry in chatgate.yaml. */
  readonly config?: JsonObject;
  /** The fleet as it was at the last `record`. Without it, the example itself was recorded. */
  readonly recorded?: Example;
  /** For a rule that only an audit applies: the `file` of rows, and the audit's options. */
  readonly audit?: JsonObject;
  /** The engine whose own answers that `record` accepted. */
  readonly accepted?: string;
}

interface Parts {
  readonly start?: string;
  /** What a turn holds. */
  readonly content?: string;
  readonly turn?: string;
  readonly end?: string;
}

/** A sound template, with some of its parts replaced. */
export function chatml({
  start = "",
  content = "{{ m.content }}",
  turn = `<|im_start|>{{ m.role }}\n${content}<|im_end|>`,
  end = "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}",
}: Parts = {}): string {
  return `${start}{% for m in messages %}${turn}\n{% endfor %}${end}`;
}

export const SOUND: Example = { template: chatml() };

/** With one case of the user's own, in YAML. */
export function withCase(yaml: string, example: Example = SOUND): Example {
  return { ...example, files: { ...example.files, "chatgate/cases/mine.yaml": yaml } };
}

/** With the application's own token path, a JavaScript module that exports `code`. */
export function withModule(code: string, example: Example = {}): Example {
  const config = { ...example.config, engines: [{ type: "module", name: "app", path: "app.mjs" }] };
  return { ...example, config, files: { ...example.files, "app.mjs": `export default ${code};` } };
}

/** The model has a BOS token, and says that every text starts with it. */
export const BOS: Example = {
  files: { "model/tokenizer_config.json": { bos_token: "<|endoftext|>", add_bos_token: true } },
};
