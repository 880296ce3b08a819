import type { Profile } from "../../probe/subject.ts";
import { quote } from "../../jinja/visible.ts";
import { STOP_SPELLINGS } from "../../model/gguf/stop-spellings.ts";
import type { LoadedModel } from "../../model/loaded-model.ts";
import type { Change, DiffReport } from "../diff-report.ts";
import { awaitChange, mapChange, otherThan } from "./change.ts";
import { changedSettings } from "./settings.ts";

/** A value is undefined where the source cannot say. */
type Facts = Readonly<Record<string, string | undefined>>;
type Stops = readonly (string | number)[];

const listed = (items: Stops): string =>
  items.map((item) => (typeof item === "string" ? quote(item) : item)).join(", ") || "none";

/** Spelled out where a vocabulary is at hand, since a GGUF and a tokenizer config name theirs that way. */
async function stopsOf({ files, tokenizer }: LoadedModel, other: LoadedModel): Promise<Stops | undefined> {
  if (files.kind === "template" || files.kind === "tokenizer-config") return undefined;
  const tokens = files.stopLists.filter(({ effective }) => effective).flatMap((list) => list.tokens);
  const spelled = tokens.map(async (token) =>
    typeof token === "string" ? token : ((await (tokenizer ?? other.tokenizer)?.pieces([token]))?.[0] ?? token),
  );
  return [...new Set(await Promise.all(spelled))].toSorted((a, b) => (String(a) < String(b) ? -1 : 1));
}

/** What decides how a server starts a text, and which templates a request can name. */
async function servingFacts({ files, tokenizer }: LoadedModel): Promise<Facts> {
  const vocabulary = await tokenizer?.vocabulary();
  const named = files.templates.filter(
    ({ role, name }) => role === "loaded" && name !== "default" && name !== "tool_use",
  );
  return {
    eos_token: listed([files.specialTokens["eos_token"] ?? []].flat()),
    ids_before_a_text: vocabulary && files.kind !== "gguf" ? listed(vocabulary.prefixIds) : undefined,
    named_templates: listed(named.map(({ name }) => name).toSorted()),
  };
}

export async function changedFacts(
  models: Change<LoadedModel>,
  profiles: Change<Profile>,
): Promise<Pick<DiffReport, "facts" | "remarks">> {
  const stops = await awaitChange(mapChange(models, (model, side) => stopsOf(model, models[otherThan(side)])));
  // Every faithful conversion has these, so against a folder they are no change of the model's.
  const implied = mapChange(stops, (own = [], side) => {
    const other = otherThan(side);
    if (models[side].files.kind !== "gguf" || models[other].files.kind === "gguf") return [];
    return own.filter((token) => STOP_SPELLINGS.has(String(token)) && stops[other]?.includes(token) === false);
  });
  const serving = await awaitChange(mapChange(models, servingFacts));
  const all = mapChange(profiles, (profile, side): Facts => {
    const stated = stops[side]?.filter((token) => !implied[side].includes(token));
    return { ...profile, stop_tokens: stated && listed(stated), ...serving[side] };
  });
  const facts = Object.entries(all.old).flatMap(([name, before]) => {
    const after = all.new[name];
    return before === undefined || after === undefined || before === after ? [] : [{ name, old: before, new: after }];
  });
  const extra = [...implied.old, ...implied.new];
  return {
    facts: [...facts, ...changedSettings(models)],
    remarks:
      extra.length === 0 ? [] : [`llama.cpp also stops the GGUF on ${listed(extra)}, which it knows by their spelling`],
  };
}
