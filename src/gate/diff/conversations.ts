import { stringifyJson } from "../../chat/json.ts";
import type { ChatRequest } from "../../chat/request.ts";
import { BUILT_IN_CASES } from "../../checks/built-in-cases.ts";
import type { Case } from "../../checks/subject.ts";
import { mapMessages } from "../../engines/messages.ts";
import type { LoadedModel } from "../../model/loaded-model.ts";
import type { AddedToken } from "../../model/tokenizer/tokenizer.ts";
import type { Analysis } from "../audit/analysis.ts";
import type { Change } from "../diff-report.ts";
import { awaitChange, mapChange } from "./change.ts";

const MOST_TOKENS_TRIED = 200;

/** Filters and tokenizers that agree on plain English part on text like this. */
const AWKWARD_TEXT = [
  " \tMixed CASE, \"double\" and 'single' quotes, it's, I'LL, <b>&amp;</b> {a: [1]} C:\\dir a_b-c",
  "1234567 3.14159 2026-03-05,   three spaces\r\n\n\n    indented\u00a0line",
  "cafe\u0301 caf\u00e9 \ufb01 \uff21 Straße İ Ελλάδα Қазақ العربية हिन्दी ไทย 你好 こんにちは 한국어 👩‍💻 \n",
].join("\n");

const generated = (name: string, request: ChatRequest, now?: string): Case => ({ name, kind: "generated", request, now });

/** The built-in cases with `text` for each string of content. An edit inside `{{ }}` adds no branch to aim for. */
function rewritten(suffix: string, names: readonly string[], rewrite: (content: string) => string): Case[] {
  return BUILT_IN_CASES.filter(({ name }) => names.includes(name)).map(({ name, request }) =>
    generated(
      `${name}-${suffix}`,
      mapMessages(request, (message) => {
        const { content } = message;
        return typeof content === "string" && content !== "" ? { ...message, content: rewrite(content) } : message;
      }),
    ),
  );
}

const EVERY_ROLE = ["multi_turn", "tool_then_user", "tools_offered"];

export const VARIED_TEXT: readonly Case[] = [
  ...rewritten("awkward-text", EVERY_ROLE, (content) => AWKWARD_TEXT + content + AWKWARD_TEXT),
  ...rewritten("long-text", EVERY_ROLE, (content) => `${content} `.repeat(600)),
];

/** The conversations behind a side's profile, and those that set off what it hides. */
export function analysisCases({ examples, findings }: Analysis): Case[] {
  return [
    ...Object.entries(examples).map(([key, request]) => generated(`profile-${key}`, request)),
    ...findings.flatMap(({ witness }) => (witness ? [generated("witness", witness.request, witness.now)] : [])),
  ];
}

/** Text that holds the added tokens which only one of the vocabularies has, or has under another id. */
export async function vocabularyCases(models: Change<LoadedModel>): Promise<Case[]> {
  const { old: before, new: after } = await awaitChange(
    mapChange(models, async ({ tokenizer }) => (await tokenizer?.vocabulary())?.addedTokens),
  );
  if (!before || !after) return [];
  const without = (tokens: readonly AddedToken[], others: readonly AddedToken[]): string[] => {
    const ids = new Map(others.map(({ content, id }) => [content, id]));
    return tokens.filter(({ content, id }) => ids.get(content) !== id).map(({ content }) => content);
  };
  const changed = [...new Set([...without(after, before), ...without(before, after)])].slice(0, MOST_TOKENS_TRIED);
  return changed.length === 0 ? [] : rewritten("added-tokens", ["plain"], () => changed.join(" "));
}

/** Each conversation once, under a name of its own. */
export function distinctCases(cases: readonly Case[]): Case[] {
  const seen = new Set<string>();
  const named = new Map<string, Case>();
  for (const each of cases) {
    const key = stringifyJson([each.request, each.now]);
    if (seen.has(key)) continue;
    seen.add(key);
    let { name } = each;
    for (let count = 2; named.has(name); count++) name = `${each.name}-${count}`;
    named.set(name, { ...each, name });
  }
  return [...named.values()];
}
