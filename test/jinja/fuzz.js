// Compares generated templates with transformers until the time is up: npx tsx test/jinja/fuzz.js MINUTES [SEED]
import fc from "fast-check";
import { stringifyJson } from "../../src/chat/json.ts";
import { compareWithReference, compile, OPTIONS, outcome } from "./support/compare.js";
import { cases, damaged, templates } from "./support/generate.js";

const ROUND = 6000;
const [minutes = 1, firstSeed = Date.now() % 1e9] = process.argv.slice(2).map(Number);
const deadline = Date.now() + minutes * 60_000;

function tracesDifferently({ source, request }) {
  const plain = outcome(() => compile(source).render(request, OPTIONS));
  const traced = outcome(() => compile(source).trace(request, OPTIONS).text);
  return plain.error !== "limit" && stringifyJson(plain) !== stringifyJson(traced);
}

let seed = firstSeed;
do {
  const round = fc.sample(cases(fc.oneof(templates, templates, damaged(templates))), { seed, numRuns: ROUND });
  const { rendered, refused, differences } = compareWithReference(round);
  const failures = [...differences, ...round.filter(tracesDifferently)];
  for (const failure of failures) console.log(stringifyJson(failure));
  console.error(
    `seed ${seed++}: ${ROUND} cases, ${rendered} rendered, ${refused.length} refused by name, ${failures.length} differ`,
  );
  if (failures.length > 0) process.exitCode = 1;
} while (Date.now() < deadline);
