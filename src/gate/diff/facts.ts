import type { Profile } from "../../checks/subject.ts";
import { quote } from "../../jinja/visible.ts";
import type { LoadedModel } from "../../model/loaded-model.ts";
import type { Change, DiffReport } from "../diff-report.ts";
import { awaitChange, mapChange } from "./change.ts";

/** A value is undefined where the source cannot say. */
type Facts = Readonly<Record<string, string | undefined>>;

const listed = (items: readonly (string | number)[]): string =>
  items.map((item) => (typeof item === "string" ? quote(item) : item)).join(", ") || "none";

/** What decides how a server starts and stops a text, whatever the template prints. */
async function servingFacts({ files, tokenizer }: LoadedModel): Promise<Facts> {
  const whole = files.kind !== "template" && files.kind !== "tokenizer-config";
  const stops = new Set(files.stopLists.filter(({ effective }) => effective).flatMap(({ tokens }) => tokens));
  const special = (name: string): string => listed([files.specialTokens[name] ?? []].flat());
  const vocabulary = await tokenizer?.vocabulary();
  return {
    stop_tokens: whole ? listed([...stops].toSorted((a, b) => String(a).localeCompare(String(b), "en", { numeric: true }))) : undefined,
    eos_token: special("eos_token"),
    ids_before_a_text: vocabulary && listed(vocabulary.prefixIds),
    // A request can ask for one of these by name.
    named_templates: listed(
      files.templates
        .filter(({ role, name }) => role === "loaded" && name !== "default" && name !== "tool_use")
        .map(({ name }) => name)
        .toSorted(),
    ),
  };
}

export async function changedFacts(models: Change<LoadedModel>, profiles: Change<Profile>): Promise<DiffReport["facts"]> {
  const serving = await awaitChange(mapChange(models, servingFacts));
  const facts = mapChange(profiles, (profile, side): Facts => ({ ...profile, ...serving[side] }));
  return Object.entries(facts.old).flatMap(([name, before]) => {
    const after = facts.new[name];
    return before === undefined || after === undefined || before === after ? [] : [{ name, old: before, new: after }];
  });
}
