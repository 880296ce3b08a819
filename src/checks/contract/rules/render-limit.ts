import { failureOf, type Rule } from "../rule.ts";

export const renderLimit: Rule = {
  id: "render-limit",
  severity: "high",
  repair: "Find the loop or repetition that runs away. No real template comes near these limits.",
  inTemplate(context) {
    const { overload } = context.prober.renderer;
    if (!overload) return [];
    const { request, refusal } = overload;
    const site = failureOf({ request, result: { refusal }, rendering: undefined }, context);
    return [
      {
        message: `the contracts could not be checked: a render went ${refusal.message}`,
        key: "",
        site,
        request,
        blocks: true,
      },
    ];
  },
};
