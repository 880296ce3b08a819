import { defineRule } from "../../rule.ts";
import type { ContractSearch } from "../rule.ts";
import { SOUND } from "../../example.ts";

export const templateMissing = defineRule<ContractSearch>({
  check: "contract",
  id: "template-missing",
  severity: "high",
  since: 1,
  fatal: true,
  finds: "A model with no default template where transformers looks for one.",
  why: "No conversation can be rendered, or the server falls back on a format that the model was not trained on.",
  repair: "Save the template as chat_template.jinja in the model's folder, or name the server's own with `template:`.",
  faulty: { files: { "model/chat_template.jinja": null } },
  sound: SOUND,
  inModel({ prober: { renderer } }) {
    if (renderer.selected({ messages: [{}] })) return [];
    const { templates, path } = renderer.model.files;
    const others = templates.length > 0 ? `, only ${templates.map(({ label }) => label).join(", ")}` : "";
    const message = `the model has no default chat template that transformers loads${others}`;
    // One that is served with tools alone can still be checked.
    const blocks = !renderer.selected({ messages: [{}], tools: [] });
    return [{ message, key: "", site: { file: path }, blocks }];
  },
});
