// Reports made by hand, so that every field can hold whatever a test needs.
import { sourceDiff } from "../../src/probe/source-diff.ts";
import { visible } from "../../src/jinja/visible.ts";

export function finding(fields = {}) {
  const place = {
    file: "models/a b/chat_template.jinja",
    template: "default",
    line: 3,
    column: 5,
    endLine: 3,
    endColumn: 9,
  };
  const what = { check: "security", rule: "trigger", severity: "high", status: "blocking", where: "default" };
  return { id: "3f9a1c", ...what, message: "the prompt gains a sentence", ...place, ...fields };
}

export function model(fields = {}) {
  const empty = { profile: {}, skipped: [], findings: [], pins: {}, cases: 1, coverage: [], engines: [], remarks: [] };
  const ok = fields.error === undefined && !fields.findings?.some(({ status }) => status === "blocking");
  return { name: "helpdesk", ok, ...empty, ...fields };
}

export function fleet(...models) {
  return { version: 1, command: "check", ok: models.every(({ ok }) => ok), config: "chatgate.yaml", models };
}

/** A report of each kind, with `text` wherever a template, a message, a server or a name could put it. */
export function reportsHolding(text) {
  const request = { messages: [{ role: text, content: text, [text]: text }] };
  const patch = sourceDiff("plain\n", `${text}\n`, ["old", "new"]);
  const words = {
    where: text,
    message: text,
    file: text,
    template: text,
    line: 1,
    endLine: 1,
    repair: text,
    engine: text,
  };
  const witness = { request, effect: text, now: text };
  const findings = [
    finding({ ...words, witness, frame: `1 | ${visible(text).replaceAll("\n", " ")}` }),
    finding({ ...words, id: "000001", cause: text, request, diff: patch, embedded: true }),
    finding({ ...words, id: "000002", status: "reviewed", reason: text }),
  ];
  const pieces = [{ text, id: 1, piece: text, line: 1, field: text }];
  const branch = { line: 1, reached: false, kind: "then", test: text };
  const templates = [{ label: text, file: text, source: text, branches: [branch] }];
  const prompts = [
    { name: text, template: text, pieces, recorded: `${text}.`, before: { pieces: [{ text: `${text}.`, line: 0 }] } },
    { name: text, error: text, pieces: [] },
  ];
  const check = fleet(
    model({
      name: text,
      findings,
      profile: { reasoning_field: text },
      skipped: [{ check: "parity", reason: text, where: text, engine: text }],
      engines: [{ name: text, version: text }],
      remarks: [text],
      evidence: { templates, prompts },
    }),
    model({ name: text, error: text }),
  );

  const both = { old: text, new: text };
  const difference = { name: text, request, now: text, message: text, prompt: { old: { error: text }, new: { text } } };
  const group = { cause: text, template: text, file: text, line: 1, differences: [difference, { ...difference }] };
  const facts = [{ name: text, ...both }];
  const comparison = { version: 1, ok: false, sources: both, skipped: [text] };
  const diff = {
    ...comparison,
    command: "diff",
    templates: [{ label: text, diff: patch }],
    files: [{ name: text, change: "changed" }],
    text: [group],
    ids: [group],
    facts,
    security: findings,
    unreached: [{ template: text, lines: [1] }],
    conversations: 2,
    branches: { old: { reached: 1, total: 2 }, new: { reached: 1, total: 2 } },
    remarks: [text],
    evidence: { templates, prompts: new Map([[difference, { old: [], new: pieces }]]) },
  };

  const reply = { content: text, reasoning: text, calls: [{ name: text, arguments: text }], finishReason: text };
  const replies = { old: reply, new: { ...reply, error: text } };
  const cases = [{ name: text, request, replies, differences: facts, sharedFaults: [text], sameText: false }];
  return {
    check,
    scan: { ...check, command: "scan" },
    diff,
    live: { ...comparison, command: "live", served: both, cases },
  };
}

/** Each holds `planted`, so that a test can tell text that was made harmless from text that was lost. */
export const HOSTILE = {
  html: `planted"'></script></title></style><!-- <img src=x onerror="document.title='run'"><script>document.title='run'</script>`,
  markdown:
    "planted ``` ` | \\| [a](http://a.invalid) ![b](http://a.invalid/b) <b>c</b> @team #1 www.a.invalid a@a.invalid\n```\n# d\n</details>",
  "a leading fence": "```planted",
  "a leading heading": "# planted\n---",
  xml: 'planted]]></failure><testcase name="x"/>&amp;&#0;\u0000\u000b\ufffe\ud800',
  terminal: "planted\u001b[2J\u001b]8;;http://a.invalid\u0007\u009b31m\r\b\u202edetnalp\u2066\u200b\u2028\u{e0041}",
  "workflow commands":
    "::error::planted\n::stop-commands::x\r\n  ::add-mask::y%0A::z,line=9 ##[error]w ##vso[task.complete]",
};
