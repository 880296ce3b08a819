import { stopsAt } from "../../checks/contract/stops.ts";
import { endingsOf, terminatorOf } from "../../probe/turns.ts";
import { quote } from "../../jinja/visible.ts";
import { STOP_SPELLINGS } from "../../model/gguf/stop-spellings.ts";
import { TOKENIZER_PREFIX } from "../../model/gguf/vocabulary.ts";
import type { ModelFiles } from "../../model/model.ts";
import type { ServerName } from "../../servers/names.ts";
import { note, warning, type Advice, type Launch } from "./advice.ts";

const topic = "stop-tokens";

/** What ends one kind of turn. */
interface Stop {
  readonly text: string;
  /** Where it is a control token of a vocabulary that is at hand. */
  readonly id: number | undefined;
  /** The server stops there with no flag. Undefined where the source does not show it. */
  readonly known: boolean | undefined;
}

/** What the server stops on when it is told nothing. */
function usualStops({ kind, stopLists, specialTokens }: ModelFiles, server: ServerName): (string | number)[] {
  const listed = stopLists.filter(({ effective }) => effective).flatMap(({ tokens }) => tokens);
  const eos = [specialTokens["eos_token"] ?? []].flat();
  if (server !== "llama-server") return [...eos, ...listed];
  return kind === "gguf" ? listed : [...eos, ...STOP_SPELLINGS];
}

async function stopsOf({ server, prober }: Launch): Promise<Stop[]> {
  const { files, tokenizer } = prober.renderer.model;
  const list = { file: "", effective: true, tokens: usualStops(files, server.name) };
  const isComplete = files.kind === "gguf" || tokenizer !== undefined;
  const stops = endingsOf(prober).map(async ({ ending }): Promise<Stop> => {
    const text = terminatorOf(ending);
    const token = (await tokenizer?.tokenize(text))?.find(({ control, piece }) => control && piece === text);
    const stopping = await stopsAt(ending, list, tokenizer);
    return { text, id: token?.id, known: stopping === true || (isComplete ? stopping : undefined) };
  });
  return [...new Map((await Promise.all(stops)).map((stop) => [stop.text, stop])).values()].filter(({ text }) =>
    text.trim(),
  );
}

const spelled = (stops: readonly Stop[]): string =>
  stops.map(({ text, id }) => quote(text) + (id === undefined ? "" : ` (${id})`)).join(" and ");

export async function stopAdvice(launch: Launch): Promise<Advice[]> {
  const stops = await stopsOf(launch);
  if (stops.length === 0) return [warning(topic, "the template ends a reply with no stop token")];
  const { files } = launch.prober.renderer.model;
  const where = (known: Stop["known"]): Stop[] => stops.filter((stop) => stop.known === known);
  const [known, missing, unsure] = [where(true), where(false), where(undefined)];
  const [tokens, texts] = [missing.filter(({ id }) => id !== undefined), missing.filter(({ id }) => id === undefined)];
  const isEos = files.placeholderTokens && known.every(({ text }) => text === files.specialTokens["eos_token"]);
  const says = (some: readonly Stop[], advice: () => Advice[]): Advice[] => (some.length > 0 ? advice() : []);
  return [
    ...says(known, () => [
      note(topic, `the server already stops on ${isEos ? "the model's eos_token" : spelled(known)}`),
    ]),
    ...says(tokens, () => ADD_TOKENS[launch.server.name](tokens, files)),
    ...says(texts, () => addTexts(texts, launch.server.name)),
    ...says(unsure, () => [
      note(
        topic,
        `the server must stop on ${spelled(unsure)}, and this source does not show that it will: name the model's folder or GGUF`,
      ),
    ]),
  ];
}

const endsTurn = (stops: readonly Stop[]): string =>
  `a turn ends with ${spelled(stops)}, where the server would not stop`;

function addTexts(stops: readonly Stop[], server: ServerName): Advice[] {
  if (server !== "llama-server")
    return [warning(topic, `${endsTurn(stops)}; it is no control token, so send it as "stop" in each request`)];
  return stops.map((stop) => ({ topic, flag: "--reverse-prompt", value: stop.text, reason: endsTurn([stop]) }));
}

/** The header's keys for further stop tokens. */
const SPARE_KEYS = ["eot", "eom"].map((name) => `${TOKENIZER_PREFIX}${name}_token_id`);

const ADD_TOKENS: Record<ServerName, (stops: readonly Stop[], files: ModelFiles) => Advice[]> = {
  "llama-server"(stops, { header }) {
    // A key that is in use comes last, since overriding it drops its token.
    const keys = SPARE_KEYS.toSorted(
      (a, b) => Number(header?.()[a] !== undefined) - Number(header?.()[b] !== undefined),
    );
    const value = stops.map(({ id }, index) => `${keys[index]}=int:${id}`).join(",");
    return [{ topic, flag: "--override-kv", value, reason: endsTurn(stops) }];
  },
  vllm: (stops) => [
    warning(
      topic,
      `${endsTurn(stops)}, and no flag adds a stop token: add it to eos_token_id in generation_config.json, or send it as "stop_token_ids" in each request`,
    ),
  ],
  sglang(stops, files) {
    const ids = [...usualStops(files, "sglang"), ...stops.map(({ id }) => id)].filter((id) => typeof id === "number");
    return [
      {
        topic,
        flag: "--json-model-override-args",
        value: JSON.stringify({ eos_token_id: ids }),
        reason: endsTurn(stops),
      },
    ];
  },
};
