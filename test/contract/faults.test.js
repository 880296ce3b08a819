import { scan } from "../../src/gate/scan.ts";
import { isFault } from "./models.js";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { corpusPath, corpusRows } from "../support/corpus.js";
import { lacks } from "../support/references.js";
import { scratchFolder } from "../support/scratch.js";

/** For each kind of fault: the rule or check that reports it, or the fact of the profile that does. */
const REPORTED_AS = {
  "args-double-encoded": "field-escaped",
  "args-python-literals": "python-spelling",
  "args-string-crash": "render-crash",
  "assistant-mask-excludes-eot": "assistant-mask",
  "assistant-mask-missing": { assistant_mask: "none" },
  "content-parts-repr": "python-spelling",
  "content-with-reasoning-rejected": { reasoning_text_and_calls: "rejected" },
  "continue-final-deleted": "prefill",
  "continue-final-trimmed": "prefill",
  "crlf-template": "file-accident",
  "date-dependent": { date: "clock" },
  "date-hardcoded": "date-fixed",
  "developer-dropped": "field-lost",
  "double-bos": "bos-doubled",
  "end-of-turn-not-eos": "stop-token-unlisted",
  "engine-unsupported-construct": "portability",
  "final-turn-not-closed": { last_turn: "open" },
  "generation-prompt-always": "generation-prompt",
  "generation-prompt-missing": "generation-prompt",
  "json-html-escaped": "field-escaped",
  "late-system-rejected": { late_system: "rejected" },
  "marker-not-single-token": "marker-split",
  "missing-bos": "bos-missing",
  "not-jinja": "not-jinja",
  "null-content-printed": "python-spelling",
  "parallel-calls-dropped": "field-lost",
  "parallel-calls-rejected": { parallel_calls: "rejected" },
  "prefix-broken-last-turn": "prefix-broken",
  "prefix-broken-reasoning-stripped": "prefix-broken",
  "reasoning-dropped": "field-lost",
  "special-token-injection": "forged-tokens",
  "system-dropped": "field-lost",
  "think-opened-in-prompt": { reasoning_prompt: "open" },
  "thinking-switch-ignored": "switch-ignored",
  "tool-call-id-rejected": { call_ids: "restricted" },
  "tool-result-double-encoded": "field-escaped",
  "tool-schema-crash": "render-crash",
  "tool-schema-lossy": "field-lost",
  "tool-turn-rejected": { tool_results: "rejected" },
  "tools-not-rendered": "field-lost",
  "undefined-macro-in-rare-branch": "undefined-name",
  "unsafe-attribute-access": "security",
  "whitespace-leak": "indentation-leak",
};

function folderWith(template) {
  const folder = scratchFolder();
  cpSync(corpusPath("faults", "model"), folder, { recursive: true });
  writeFileSync(join(folder, "chat_template.jinja"), readFileSync(corpusPath("faults", template)));
  return folder;
}

describe.skipIf(lacks("corpus"))("a scan of the corpus's faults", () => {
  let pairs;
  let reports;
  beforeAll(async () => {
    pairs = corpusRows("faults/cases.jsonl");
    const templates = [...new Set(pairs.flatMap(({ bad, good }) => [bad, good]))];
    const { models } = await scan(templates.map(folderWith));
    reports = new Map(templates.map((template, index) => [template, models[index]]));
  });

  it("knows every pair", () => {
    expect(pairs.map(({ kind }) => kind)).toEqual(Object.keys(REPORTED_AS));
  });

  it.each(Object.entries(REPORTED_AS))("reports %s", (kind, sign) => {
    const pair = pairs.find((each) => each.kind === kind);
    const [bad, good] = [reports.get(pair.bad), reports.get(pair.good)];
    expect(good.findings.filter(({ check }) => check === "contract").filter(isFault)).toEqual([]);
    if (typeof sign === "string") {
      const count = ({ findings }) => findings.filter(({ check, rule }) => sign === rule || sign === check).length;
      expect(count(bad)).toBeGreaterThan(count(good));
    } else {
      expect(bad.profile).toMatchObject(sign);
      expect(good.profile).not.toMatchObject(sign);
    }
  });
});
