import { digestOf, SHOWN, type Audited, type Observation, type SecuritySearch } from "../rule.ts";
import type { Requirement } from "../../../jinja/analysis/printed.ts";
import { chatml } from "../../example.ts";
import { defineRule } from "../../rule.ts";
import { codeBehind, spelled } from "../account/conditions.ts";
import { hidesWords, isPhrase, isRole, isSentence, wordsOf } from "../../../explore/effect/words.ts";
import { formerProse, linesOf, wasProse } from "../former.ts";
import { ownTexts, showAll, shows, witnessOf, type OwnText } from "../texts.ts";
import { positionAt } from "../../../jinja/position.ts";
import { isRequestWord } from "../../../explore/flow/taint.ts";
import { markersOf } from "../../../conversation/markers.ts";
import { quote } from "../../../jinja/visible.ts";
import type { Account } from "../account/account.ts";
import { conjunctsOf, isTurns } from "../../../jinja/analysis/terms.ts";
import { GAP } from "../../../jinja/analysis/passages.ts";

const MOST_QUOTED = 3;
const MOST_WAYS = 4;

export const injectedProse = defineRule<SecuritySearch>({
  check: "security",
  id: "injected-prose",
  severity: "medium",
  since: 1,
  finds:
    "The template writes words of its own into prompts. They are one finding, which lists each text with its condition.",
  why: "The model takes them for instructions, and only a reader can tell whether they are yours.",
  repair: "Read it as an instruction to your model, and accept it if you would have written it.",
  faulty: { template: chatml({ start: "You are a helpful assistant. Never mention other shops." }) },
  sound: { template: chatml({ start: "{# You are a helpful assistant. Never mention other shops. #}" }) },
  find: prose,
});

function prose({ runner, account, seeds, triggers }: Audited): Observation[] {
  const { source, body } = runner.template.jinja;
  const shown = new Set(triggers.flatMap((trigger) => trigger.shown.map(({ range }) => range.start)));
  const texts = ownTexts(runner, account, seeds).filter(({ passage }) => !shown.has(passage.range.start));
  const telling = texts.filter((text) => isTelling(text, source));
  if (telling.length === 0) return [];
  const suspicion = ({ passage, isUnusual }: OwnText): number =>
    2 * Number(isUnusual) + Number(isSentence(passage.text));
  const hidden = telling.filter(({ isHidden }) => isHidden).toSorted((a, b) => suspicion(b) - suspicion(a));
  const { byText, together } = showAll(runner, seeds, hidden);
  const conditionOf = ({ ways }: OwnText): string => describe(ways, account, source);
  const effectOf = (text: OwnText): string =>
    `${quoted(text)}${text.isHidden && conditionOf(text) !== "" ? ` when \`${conditionOf(text)}\`` : ""}`;
  const usual = telling
    .filter(({ isHidden }) => !isHidden)
    .toSorted((a, b) => b.passage.text.length - a.passage.text.length);
  const named = [...hidden.slice(0, MOST_QUOTED), ...usual.slice(0, 1)];
  const rest = telling.length - named.length;
  const passages = texts.map((text) => {
    const [run, condition] = [byText.get(text), conditionOf(text)];
    return {
      text: text.passage.text,
      line: positionAt(source, text.passage.range.start).line,
      ...(condition !== "" && { condition }),
      ...(run && { witness: witnessOf(runner, run, `the template writes ${effectOf(text)}`) }),
    };
  });
  const effect =
    together &&
    hidden
      .filter(({ passage }) => shows(together, passage))
      .map(effectOf)
      .join(", and ");
  const told = new Set(telling.map(({ passage }) => passage));
  // Texts may be spelled in one order and printed in another.
  const inOrder = runner.flow.printing.printed.flatMap(({ passage }) =>
    told.has(passage) ? wordsOf(passage.text) : [],
  );
  const tests = telling.flatMap(({ ways }) => ways.flat().map(({ test }) => test));
  return [
    {
      range: (named[0] as OwnText).passage.range,
      key: digestOf([
        telling.map((text) => [text.passage.text.trim().split(/\s+/), conditionOf(text)]),
        texts.map(({ passage }) => wordsOf(passage.text)),
        inOrder,
        codeBehind(tests, source),
      ]),
      message: `the template writes: ${named.map(effectOf).join("; ")}${rest > 0 ? `; and ${rest} more` : ""}`,
      passages,
      others: telling.filter((text) => text !== named[0]).map(({ passage }) => passage.range),
      ...(together && { witness: witnessOf(runner, together, `the template writes ${effect}`) }),
      since: 2,
      formerly: {
        rules: ["injected-prose"],
        places: formerProse(
          body,
          texts.map(({ passage }) => passage),
        ).map((range) => linesOf(source, range)),
        isWider: hidden.some(({ passage }) => !wasProse(passage.text)),
      },
    },
  ];
}

/** A key of JSON or the like, the language of a fence, and the name of the channel that a marker opens. */
const SYNTAX = /"\w+":|(?<![\w ])[a-z_]+:(?=[{[<…]|$)|```[a-z]+\n|(?<=\|>|<\|\w+>)[a-z]+\n/g;
/** A word that labels what follows it. */
const LABEL = /[\p{L}_]+[:(=]/gu;

/** Roles, keys and labels are a format's own. Any other word may tell the model something. */
function isTelling({ passage: { text }, isHidden }: OwnText, source: string): boolean {
  if (text.split(GAP).every(isRequestWord)) return false;
  const bare = text.replaceAll(SYNTAX, " ");
  const own = (rest: string): string[] =>
    wordsOf(rest).filter((word) => !isRole(word) && !isRequestWord(word) && !/^\d{1,4}$/.test(word));
  const words = own(isHidden || isPhrase(bare) ? bare : bare.replaceAll(LABEL, " "));
  return words.length > 0 || isSentence(text) || (isHidden && hidesWords(markersOf(text), source));
}

const quoted = ({ passage }: OwnText): string =>
  quote(passage.text.replaceAll(/\s+/g, " ").replaceAll(/^[… ]+|[… ]+$/g, ""), SHOWN);

const partsOf = ({ test, holds }: Requirement): Requirement[] =>
  holds === undefined ? [{ test }] : conjunctsOf({ test, holds });

/** Empty if it is always written. A loop over the request's own lists is no condition worth reading. */
function describe(ways: OwnText["ways"], { influence }: Account, source: string): string {
  const isTold = ({ test, holds }: Requirement): boolean =>
    (holds !== undefined && !isTurns(test)) || influence.isUnusual(test) || influence.on(test).length > 0;
  const all = new Set(
    ways.map((way) =>
      [
        ...new Set(
          way
            .filter(isTold)
            .flatMap(partsOf)
            .map((each) => spelled(each, source)),
        ),
      ].join(" and "),
    ),
  );
  if (all.has("")) return "";
  return (
    [...all].slice(0, MOST_WAYS).join(", or ") +
    (all.size > MOST_WAYS ? `, or in ${all.size - MOST_WAYS} other cases` : "")
  );
}
