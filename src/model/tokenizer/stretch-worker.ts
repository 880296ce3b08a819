// The thread of bulk-encoder.ts. Its first question brings the tokenizer, and each later one brings prompts.
import { answerEach } from "../thread.ts";
import { Backend } from "./backend.ts";
import type { Behaviour } from "./definition.ts";
import type { Vocabulary } from "./tokenizer.ts";
import { StretchEncoder } from "./stretch-encoder.ts";
import { parseJson } from "../../chat/json.ts";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

interface Opening {
  readonly behaviour: string;
  readonly tables: Uint8Array;
}

export type StretchQuestion = readonly string[] | Opening;

/** The library frees an encoding only when it is collected, and V8 cannot see that each id in it costs 100 bytes. */
const COLLECT_AFTER = 400_000;
setFlagsFromString("--expose-gc");
const collect = runInNewContext("gc") as () => void;
let uncollected = 0;

function counted(ids: number[]): number[] {
  uncollected += ids.length;
  if (uncollected > COLLECT_AFTER) {
    uncollected = 0;
    collect();
  }
  return ids;
}

async function opened({ behaviour: json, tables }: Opening): Promise<StretchEncoder> {
  const behaviour = parseJson(json) as unknown as Behaviour;
  const definition = { key: "", behaviour, tables: () => Buffer.from(tables.buffer) };
  const backend = await Backend.open({ key: "", where: "the tokenizer", define: () => definition }, { whole: true });
  return StretchEncoder.open(
    definition,
    {
      ids: async (text) => counted((await backend.answer({ kind: "ids", text })) as number[]),
      vocabulary: async () => (await backend.answer({ kind: "vocabulary" })) as Vocabulary,
    },
    { inWords: true },
  );
}

let encoder: Promise<StretchEncoder> | undefined;

answerEach(
  async (question: StretchQuestion) => {
    if ("tables" in question) {
      await (encoder = opened(question));
      return [undefined];
    }
    const encoded = await (await encoder)?.encode(question);
    return [encoded, encoded ? [encoded.ids.buffer] : []];
  },
  { overlap: true },
);
