import type { Rule } from "../rule.ts";

export const templateMissing: Rule = {
  id: "template-missing",
  severity: "high",
  repair: "Save the template as chat_template.jinja in the model's folder, or name the server's own with `template:`.",
  inModel({ prober: { renderer } }) {
    if (renderer.selected({ messages: [{}] })) return [];
    const { templates, path } = renderer.model.files;
    const others = templates.length > 0 ? `, only ${templates.map(({ label }) => label).join(", ")}` : "";
    const message = `the model has no default chat template that transformers loads${others}`;
    // One that is served with tools alone can still be checked.
    const blocks = !renderer.selected({ messages: [{}], tools: [] });
    return [{ message, key: "", site: { file: path }, blocks }];
  },
};
