import type { Repair } from "../repair.ts";
import { SAMPLES } from "../../conversation/samples.ts";
import { before, replacing, when } from "../edits.ts";
import { Draft } from "../draft.ts";
import { Trial } from "../trial.ts";
import { unusedName } from "../preamble.ts";
import { valuesIn } from "../values.ts";

export const resultLabels: Repair = {
  id: "result-labels",
  purpose: "agent",
  summary: "Each result is labelled with the call that it answers",
  rules: ["result-mislabelled", "render-crash", "request-refused", "python-spelling"],
  shownBy: [SAMPLES.parallelCalls, SAMPLES.swappedResults],
  *propose({ draft, trial }) {
    yield* labelledById(draft, trial);
    yield draft.adding({
      stage: "form",
      comment: "A result without a name has that of its call.",
      lines: ({ done, copy }) =>
        when(
          "m.role == 'tool' and not m.name",
          `{%- set answered = namespace(name=none) %}`,
          ...lookup(done, "m", "answered"),
          `{%- set m = ${copy({ name: "answered.name" }, "result")} if answered.name else m %}`,
        ),
    });
  },
};

/** The last call with the result's id wins, since logs reuse ids. */
function lookup(earlier: string, result: string, state: string): string[] {
  return [
    `{%- for asker in ${earlier} if asker.tool_calls %}`,
    `    {%- for asked in asker.tool_calls if asked.id and asked.function and asked.id == ${result}.tool_call_id %}`,
    `        {%- set ${state}.name = asked.function.name %}`,
    "    {%- endfor %}",
    "{%- endfor %}",
  ];
}

/** Looks the name up by id, for each name that is printed in a branch for results. */
export function* labelledById(draft: Draft, { prober }: Trial): Iterable<Draft> {
  const rendering = prober.render(SAMPLES.result);
  const name = rendering?.fields.find(({ kind }) => kind === "call");
  const label = name && rendering?.spansOf(name)[1];
  if (!rendering || !label) return;
  const code = rendering.source.text.slice(label.site.start, label.site.end);
  const state = unusedName("answered", draft.source);
  for (const output of draft.nodes) {
    const around = output.type === "Output" && draft.code(output) === code && draft.loopAround(output);
    if (!around) continue;
    const earlier = `${draft.code(around.loop.iterable)}[:loop.index0]`;
    for (const value of valuesIn(draft, output)) {
      const lines = [
        "{#- A result is labelled with the call that it answers, which may not be the latest. #}",
        `{%- set ${state} = namespace(name=${draft.code(value)}) %}`,
        ...lookup(earlier, around.item, state),
      ];
      yield draft.editing(before(draft.text, output, lines), replacing(value, `${state}.name`));
    }
  }
}
