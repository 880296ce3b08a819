import { ChatgateError } from "../../chat/errors.ts";
import { quote } from "../../jinja/visible.ts";
import { isInstruction, piecesOf, textOf, type Entry } from "./entry.ts";
import { HistoryError } from "./error.ts";

/** What to do with a system or developer message that is not the first message. */
type SystemPolicy =
  /** Leave it where it is, if the model keeps it there. */
  | { readonly system: "accept" }
  /** Join them all, in order, into one system message at the start. */
  | { readonly system: "merge"; readonly separator: string }
  | { readonly system: "reject" };

export type HistoryPolicy = SystemPolicy & {
  /** The spellings to refuse in a request's text. The default is any marker with a bar, such as `<|im_end|>`. */
  readonly controlTokens?: readonly string[] | undefined;
};

export function assertPolicy(policy: Partial<HistoryPolicy> | undefined): void {
  const tokens: unknown = policy?.controlTokens ?? [];
  if (!Array.isArray(tokens) || !tokens.every((token) => typeof token === "string" && token !== "")) {
    throw new ChatgateError('"controlTokens" must be a list of spellings, such as ["<|im_end|>"]');
  }
  if (policy?.system === "accept" || policy?.system === "reject") return;
  if (policy?.system === "merge" && typeof policy.separator === "string") return;
  throw new ChatgateError(
    'a history policy is { system: "accept" }, { system: "reject" } or { system: "merge", separator: "\\n\\n" }',
  );
}

export function applyPolicy(entries: readonly Entry[], policy: HistoryPolicy): readonly Entry[] {
  const instructions = entries.filter(isInstruction);
  const late = instructions.find(({ index }) => index > 0);
  if (late && policy.system === "reject") {
    throw new HistoryError("misplaced-system", late.index, "the policy allows instructions only in the first message");
  }
  const [first] = instructions;
  if (policy.system !== "merge" || !first || (!late && first.message["role"] === "system")) return entries;

  const content = instructions.flatMap((entry) => mergedTexts(entry, first)).join(policy.separator);
  const merged = { message: { ...first.message, role: "system", content }, index: first.index };
  return [merged, ...entries.filter((entry) => !isInstruction(entry))];
}

function mergedTexts({ message, index }: Entry, first: Entry): string[] {
  const refuse = (lost: string): never => {
    throw new HistoryError("unmergeable-system", index, `merging this message would lose ${lost}`);
  };
  for (const [key, value] of Object.entries(message)) {
    if (key !== "role" && key !== "content" && value != null && value !== first.message[key])
      refuse(`its ${quote(key)}`);
  }
  return piecesOf(message).map((piece) => textOf(piece) ?? refuse("a part that is not text"));
}
