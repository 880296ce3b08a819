// Compares generated templates with transformers until the time is up: npx tsx test/jinja/fuzz.js MINUTES [SEED]
import fc from "fast-check";
import { stringifyJson } from "../../src/chat/json.ts";
import { compareWithReference, compile, OPTIONS, outcome } from "./support/compare.js";
import { cases, damaged, templates } from "./support/generate.js";

const ROUND = 6000;
const [minutes = 1, firstSeed = Date.now() % 1e9] = process.argv.slice(2).map(Number);
const deadline = Date.now() + minutes * 60_000;

/** Tracing takes more steps, so it alone may pass the limit. */
function tracing({ source, request }) {
  const plain = outcome(() => compile(source).render(request, OPTIONS));
  const traced = outcome(() => compile(source).trace(request, OPTIONS).text);
  if (plain.error === "limit" || stringifyJson(plain) === stringifyJson(traced)) return "same";
  return traced.error === "limit" ? "limit" : "different";
}

let seed = firstSeed;
do {
  const round = fc.sample(cases(fc.oneof(templates, templates, damaged(templates))), { seed, numRuns: ROUND });
  const { rendered, refused, differences } = compareWithReference(round);
  const traces = round.map(tracing);
  const failures = [...differences, ...round.filter((_, index) => traces[index] === "different")];
  const untraced = traces.filter((each) => each === "limit").length;
  for (const failure of failures) console.log(stringifyJson(failure));
  console.error(
    `seed ${seed++}: ${ROUND} cases, ${rendered} rendered, ${refused.length} refused by name, ${untraced} only when traced, ${failures.length} differ`,
  );
  if (failures.length > 0) process.exitCode = 1;
} while (Date.now() < deadline);
