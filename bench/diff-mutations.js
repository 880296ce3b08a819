// How often `diff` shows the effect of one edited token, over every template of the corpus.
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { diff } from "#dist/index.js";
import { tokenize } from "#dist/jinja/syntax/lexer.js";
import { references } from "../test/support/references.js";

const EDITS_PER_TEMPLATE = 2;
const PAIRS = [
  ["==", "!="],
  ["and", "or"],
  [">", ">="],
  ["<", "<="],
  ["true", "false"],
  ["first", "last"],
  ["trim", "string"],
];
const SWAPS = new Map(PAIRS.flatMap((pair) => [pair, pair.toReversed()]));

let seed = 4099;
const pick = (items) => items[(seed = (seed * 48_271) % 2_147_483_647) % items.length];

function mutated({ type, text }) {
  if (type === "string") return `${text.slice(0, -1)}x${text.at(-1)}`;
  if (type === "text") return `${text}x`;
  return type === "integer" ? String(Number(text) + 1) : SWAPS.get(text);
}

const templates = join(references.corpus, "templates");
const scratch = mkdtempSync(join(tmpdir(), "chatgate-mutations-"));
const edited = join(scratch, "edited.jinja");
const counts = { "fails, with a request": 0, "fails, with no request": 0, passes: 0 };
for (const name of readdirSync(templates).toSorted()) {
  const source = readFileSync(join(templates, name), "utf8");
  const tokens = tokenize(source).filter(mutated);
  for (const token of Array.from({ length: EDITS_PER_TEMPLATE }, () => pick(tokens))) {
    writeFileSync(edited, source.slice(0, token.start) + mutated(token) + source.slice(token.end));
    const { ok, text } = await diff(join(templates, name), edited);
    counts[ok ? "passes" : `fails, with ${text.length > 0 ? "a" : "no"} request`]++;
    if (ok) console.log(`passes: ${name}, ${mutated(token)} at offset ${token.start}`);
  }
}
rmSync(scratch, { recursive: true });
console.table(counts);
