// Repairs of a GGUF's header. Only llama.cpp's own script can copy the file, so each is a part of its command.
import { stopsAt } from "../../checks/contract/stops.ts";
import { endingsOf, terminatorOf } from "../../probe/turns.ts";
import { rightId } from "../../model/gguf/header-faults.ts";
import type { Metadata } from "../../model/gguf/metadata.ts";
import { TOKENIZER_PREFIX, vocabularyIn } from "../../model/gguf/vocabulary.ts";
import type { Trial } from "../trial.ts";
import { hasRightValue, type Described } from "./file-repair.ts";

export interface HeaderRepair extends Described {
  /** The keys to set or, with no value, to remove. */
  readonly propose: (metadata: Metadata, trial: Trial) => Metadata | Promise<Metadata>;
}

const idKey = (name: string): string => `${TOKENIZER_PREFIX}${name}_token_id`;

export const HEADER_REPAIRS: readonly HeaderRepair[] = [
  {
    id: "header-ids",
    summary: "The header names the one token that can be the BOS or the EOS",
    rules: ["gguf-key-guessed", "id-out-of-range"],
    takes: hasRightValue,
    changesIds: true,
    propose(metadata, { subject: { model } }) {
      const { oddities, templates } = model.files;
      const keys = oddities.flatMap(({ setting }) => setting ?? []);
      return Object.fromEntries(
        keys.map((key) => [key, rightId(key, metadata, templates)] as const).filter(([, id]) => id !== undefined),
      );
    },
  },
  {
    id: "added-eos",
    summary: "The tokenizer no longer puts a token after every text",
    rules: ["tokens-added"],
    propose: () => ({ [`${TOKENIZER_PREFIX}add_eos_token`]: undefined }),
  },
  {
    id: "unlisted-stop",
    summary: "Generation stops on the token that ends a turn",
    rules: ["stop-token-unlisted"],
    async propose(metadata, { prober, subject: { model } }) {
      const [list] = model.files.stopLists;
      const { tokens } = vocabularyIn(metadata);
      const ids = new Set<number>();
      for (const { ending } of endingsOf(prober))
        if (list && !(await stopsAt(ending, list, model.tokenizer))) ids.add(tokens.indexOf(terminatorOf(ending)));
      const free = ["eot", "eom"].map(idKey).filter((key) => metadata[key] === undefined);
      return Object.fromEntries(
        [...ids].filter((id) => id !== -1).flatMap((id, index) => (free[index] ? [[free[index], id]] : [])),
      );
    },
  },
];
