import { isRefusal } from "../../chat/attempt.ts";
import { clockOf } from "../../conversation/clock.ts";
import type { Golden } from "../../checks/golden/golden.ts";
import type { Subject } from "../../probe/subject.ts";
import { normalizeNewlines } from "../../jinja/position.ts";
import { explainPrompt } from "../explain.ts";
import type { Evidence, PromptEvidence } from "../report.ts";
import type { Analysis } from "../../checks/offline.ts";
import { relativePath } from "../../fleet/files.ts";

export async function evidenceOf(
  { model, cases }: Subject,
  { branches }: Analysis,
  goldens?: ReadonlyMap<string, Golden>,
): Promise<Evidence> {
  const templates = model.files.templates.map(({ label, file, text }) => {
    const sides = branches.find(({ template }) => template === label)?.sides ?? [];
    const lines = sides.map(({ line, reached }) => ({ line, reached }));
    return { label, file: relativePath(file), source: normalizeNewlines(text), branches: lines };
  });
  const prompts = (templates.length === 0 ? [] : cases).map(async (testCase): Promise<PromptEvidence> => {
    const { name, request } = testCase;
    const recorded = goldens?.get(name)?.text;
    try {
      const pieces = await explainPrompt(model, request, clockOf(testCase));
      const moved = recorded !== undefined && recorded !== pieces.map(({ text }) => text).join("");
      return { name, template: model.select(request).label, pieces, ...(moved && { recorded }) };
    } catch (error) {
      if (!isRefusal(error)) throw error;
      return { name, error: error.message, pieces: [], ...(recorded !== undefined && { recorded }) };
    }
  });
  return { templates, prompts: await Promise.all(prompts) };
}
