// Repairs of a GGUF's header. Only llama.cpp's own script can copy the file, so each is a part of its command.
import { stopsAt } from "../../checks/contract/stops.ts";
import { endingsOf, terminatorOf } from "../../probe/turns.ts";
import { likelyIds } from "../../model/gguf/header-faults.ts";
import type { Metadata } from "../../model/gguf/metadata.ts";
import { TOKENIZER_PREFIX, vocabularyIn } from "../../model/gguf/vocabulary.ts";
import type { Trial } from "../trial.ts";
import type { Described } from "./file-repair.ts";

export interface HeaderRepair extends Described {
  /** The keys to set or, with no value, to remove. */
  readonly propose: (metadata: Metadata, trial: Trial) => Metadata | Promise<Metadata>;
}

export const idKey = (name: string): string => `${TOKENIZER_PREFIX}${name}_token_id`;

export const HEADER_REPAIRS: readonly HeaderRepair[] = [
  {
    id: "header-ids",
    summary: "The header names the one token that can be the BOS or the EOS",
    rules: ["gguf-key-guessed", "id-out-of-range"],
    takes: ({ message }) => /\b[be]os_token_id\b.*\bprobably\b|^\S+\.[be]os_token_id in the GGUF/.test(message),
    changesIds: true,
    propose(metadata, { subject: { model } }) {
      const faulty = model.files.oddities.map(({ key }) => key);
      const likely = Object.entries(likelyIds(vocabularyIn(metadata), model.files.templates));
      return Object.fromEntries(
        likely.flatMap(([name, ids]) =>
          ids.length === 1 && faulty.includes(idKey(name)) ? [[idKey(name), ids[0]]] : [],
        ),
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
