import type { Json, JsonObject } from "../jinja/json.ts";
import type { Tokenizer } from "./tokenizer/tokenizer.ts";
import type { Edition } from "../edition.ts";
import type { Metadata } from "./gguf/metadata.ts";
import type { TransformersVersion } from "../chat/transformers.ts";
import type { Sanitizing } from "./sanitized.ts";

/** One copy of a template, wherever the source keeps it. */
export interface TemplateCopy {
  /**
   * Unique within the model and the same on every machine. A template that transformers loads has its own name
   * (`default`, `tool_use`); any other is `FILE#NAME`, such as `chat_template.json#default`, or `override`.
   */
  readonly label: string;
  /** The name it would be selected by. */
  readonly name: string;
  /**
   * - `loaded`: AutoTokenizer loads it.
   * - `shadowed`: in tokenizer_config.json, hidden by a .jinja file.
   * - `processor`: in chat_template.json or processor_config.json, which some servers prefer.
   * - `override`: the config's `template:`. When present it renders every request.
   */
  readonly role: "loaded" | "shadowed" | "processor" | "override";
  /** Absolute path of the file that holds it. */
  readonly file: string;
  /** It is a value inside a JSON or GGUF file, so its lines are not the file's lines. */
  readonly embedded: boolean;
  /** As transformers loads it. */
  readonly text: string;
  /** SHA-256 of `text`. */
  readonly pin: string;
  /** The stored bytes have CRs, which other engines may keep. */
  readonly carriageReturns: boolean;
}

/** Stop ids or spellings, as one file lists them. */
export interface StopList {
  /** Such as `generation_config.json`. */
  readonly file: string;
  /** The list that `generate` (or llama.cpp, for a GGUF) really uses. */
  readonly effective: boolean;
  readonly tokens: readonly (number | string)[];
}

export type TokenizerAccess =
  /** Cheap to hold: the vocabulary is loaded at the first use that the cache cannot answer. */
  | {
      readonly available: true;
      readonly tokenizer: Tokenizer;
      /** Absent when it comes from a GGUF's header. */
      readonly folder?: string;
      /** The edition that first gave ids for such files. */
      readonly since: Edition;
    }
  /** `absent`: the source has none by nature (a bare template), or is a GGUF. Otherwise we cannot reproduce it. */
  | {
      readonly available: false;
      readonly absent: boolean;
      readonly reason: string;
      /** We can compute them, but the lock is of an edition that could not. */
      readonly since?: Edition;
    };

export interface SourceFolder {
  /** Starts its files' names in `fileHashes`. */
  readonly prefix: string;
  readonly path: string;
  readonly repository?: string | undefined;
  /** `path` is a tokenizer config that stands alone. */
  readonly bare?: boolean;
}

/** Everything read from a source. */
export interface ModelFiles {
  readonly kind: "folder" | "template" | "tokenizer-config" | "gguf" | "hub";
  /** Absolute path of the folder or file that was read; for the Hub, its snapshot. */
  readonly path: string;
  /** The release that was chosen, if one was. */
  readonly transformers?: TransformersVersion | undefined;
  readonly hub?: { readonly repository: string; readonly commit: string; readonly file?: string };
  /** Where its configs and tokenizer files are. A GGUF or a bare template has no folder of its own. */
  readonly folders: readonly SourceFolder[];
  /** May be empty. */
  readonly templates: readonly TemplateCopy[];
  readonly specialTokens: Readonly<Record<string, string>>;
  /** True for a bare template, which is given `<s>` and `</s>`. */
  readonly placeholderTokens: boolean;
  /**
   * SHA-256 of every other file that affects ids or stopping, by name within the source. Unchanged by git's
   * line-ending conversion. A GGUF has pseudo-files for parts of its header, such as `gguf:vocabulary`.
   */
  readonly fileHashes: Readonly<Record<string, string>>;
  readonly stopLists: readonly StopList[];
  /** `add_bos_token` from the tokenizer config or the GGUF header, where it is stated. */
  readonly declaresAddBos: boolean | undefined;
  /** Whether llama.cpp adds BOS to a GGUF's texts, or would to those of a conversion of the folder. */
  readonly addsBos?: boolean | undefined;
  /** `add_eos_token` of a GGUF, or what a conversion of the folder would have there. */
  readonly addsEos?: boolean | undefined;
  readonly generationConfig: JsonObject | undefined;
  /** The tokenizer config's `response_template`, the model's own description of its replies. Not yet validated. */
  readonly responseTemplate?: Json | undefined;
  readonly tokenizer: TokenizerAccess;
  readonly sanitizing?: Sanitizing | undefined;
  /** How the newer release of transformers tokenizes these files otherwise, if it does. */
  readonly newerTokenizing?: string | undefined;
  /** A GGUF's metadata. It is a function so that its tables stay out of cache keys. */
  readonly header?: (() => Metadata) | undefined;
  /** Things that look like accidents, such as a GGUF whose vocabulary differs from its tokenizer folder. */
  readonly oddities: readonly Oddity[];
}

export interface Oddity {
  readonly rule:
    | "vocabulary-mismatch"
    | "tokenizer-config"
    | "gguf-key-guessed"
    | "id-out-of-range"
    | "tokenizers-disagree"
    | "class-mismatch";
  readonly file: string;
  /** The key in that file, for the kinds that have a rule of their own. */
  readonly key?: string;
  /** The key to set, if it has one right value. */
  readonly setting?: string | undefined;
  /** Follows the message, which reviews are matched by and so cannot change. */
  readonly remedy?: string;
  readonly message: string;
}
