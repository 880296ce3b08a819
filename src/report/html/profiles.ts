// The table that compares models.
import { ALL_PROFILE_KEYS } from "../../checks/profile-keys.ts";
import type { ModelReport } from "../../gate/report.ts";
import { VALUE_MEANINGS } from "../../probe/profile/values.ts";
import { counted } from "../wording.ts";
import { deferred, markup, type Content } from "./markup.ts";
import { fold, section, table } from "./parts.ts";

type Value = string | undefined;

/** What was not measured differs from nothing. With no most common value, all of them stand out. */
function unusualAmong(values: readonly Value[]): Set<Value> {
  const measured = values.filter((value) => value !== undefined && value !== "not-applicable");
  const share = (value: Value): number => measured.filter((other) => other === value).length;
  const distinct = [...new Set(measured)].toSorted((a, b) => share(b) - share(a));
  return new Set(share(distinct[0]) > share(distinct[1]) ? distinct.slice(1) : distinct);
}

const meaningOf = (value: Value): string | undefined =>
  value !== undefined && Object.hasOwn(VALUE_MEANINGS, value) ? VALUE_MEANINGS[value] : undefined;

const termView = (value: Value): Content =>
  meaningOf(value) ? markup`<span title="${meaningOf(value)}">${value}</span>` : (value ?? "not measured");

export function profilesView(all: readonly ModelReport[]): Content {
  const models = all.filter(({ profile }) => Object.keys(profile).length > 0);
  const facts = [...new Set(models.flatMap(({ profile }) => Object.keys(profile)))].map((key) => {
    const values = models.map(({ profile }) => profile[key]);
    return { key, values, unusual: unusualAmong(values) };
  });
  const matrix = (name: string, shown: typeof facts): Content => {
    const rows = shown.map(({ key, values, unusual }) => [
      markup`${ALL_PROFILE_KEYS[key]?.meaning} <code class="muted">${key}</code>`,
      ...values.map((value) => (unusual.has(value) ? markup`<mark>${termView(value)}</mark>` : termView(value))),
    ]);
    const terms = [...new Set(shown.flatMap(({ values }) => values))].filter(meaningOf);
    const glossary = terms.map((term) => markup`<span><code>${term}</code> ${meaningOf(term)}</span> `);
    return [
      table(name, ["Fact", ...models.map((model) => model.name)], rows),
      markup`<p class="terms">${glossary}</p>`,
    ];
  };
  const differing = facts.filter(({ unusual }) => unusual.size > 0);
  const shared = facts.filter(({ unusual }) => unusual.size === 0);
  const legend = markup`<p class="muted">A marked value differs from its row's most common one. Where none is most common, all are marked.</p>`;
  const rest = `${counted(shared.length, "fact")} ${models.length > 1 ? "on which they agree" : "about its template"}`;
  const body = [
    differing.length > 0 &&
      fold(
        `${counted(differing.length, "fact")} on which they differ`,
        [legend, matrix("Profiles", differing)],
        all.every(({ ok }) => ok),
      ),
    shared.length > 0 && fold(rest, deferred(matrix("Shared facts", shared))),
  ];
  return section(models.length > 1 ? "The models compared" : "Profile", facts.length === 0 ? [] : body);
}
