// The replies that the real parsers are run on: those that the parser check reads, for each template.
import { callTurns } from "../../src/checks/parsers/call-turns.ts";
import { repliesByFormat } from "../../src/checks/parsers/reasoning-fit.ts";
import { proberOf } from "../../src/probe/prober.ts";
import { EVERY_REASONING_FORMAT } from "../../src/servers/parsers/reasoning-formats.ts";
import { DESCRIBED, FORMATS } from "../../test/parsers/formats.js";
import { bareModel } from "../../test/support/bare-model.js";
import { corpusTemplateNames, corpusText } from "../../test/support/corpus.js";

/** A longer one holds a template's own prose, which stays out of this repository. */
const LONGEST_PROMPT = 150;

export function everyTemplate() {
  return [
    ...corpusTemplateNames().map((name) => ({ name, template: corpusText("templates", name) })),
    ...Object.entries(FORMATS).map(([name, template]) => ({ name, template })),
    ...Object.entries(DESCRIBED).map(([name, described]) => ({ name, ...described })),
  ].map((entry) => ({ ...entry, ...repliesOf(entry) }));
}

function repliesOf({ template, responseTemplate }) {
  const prober = proberOf({ model: bareModel(template), cases: [], variables: {} });
  const calls = callTurns(prober).filter(({ prompt }) => prompt.length <= LONGEST_PROMPT);
  const repliesFor = repliesByFormat(prober, calls[0]);
  const formats = responseTemplate ? [undefined] : EVERY_REASONING_FORMAT;
  return {
    calls,
    thoughts: formats.flatMap((format) => {
      const turns = repliesFor(format);
      return Array.isArray(turns) ? turns.map((turn) => ({ ...turn, format })) : [];
    }),
  };
}
