// Runs @huggingface/jinja.
import { Template } from "@huggingface/jinja";
import { messageOf } from "../../chat/errors.ts";
import { failingLine } from "./failing-line.ts";
import { serve } from "./serve.ts";

interface Case {
  readonly template: number;
  readonly variables: Record<string, unknown>;
  readonly now: string;
}

// The package's `strftime_now` calls `new Date()`, and cannot be replaced.
let clock = "";
globalThis.Date = new Proxy(Date, { construct: (RealDate) => new RealDate(clock) });

await serve(({ templates, version }: { templates: readonly string[]; version: string }) => {
  const compiled: Template[] = [];
  return {
    version,
    answer({ template, variables, now }: Case) {
      const source = templates[template] ?? "";
      clock = now;
      try {
        return { text: (compiled[template] ??= new Template(source)).render(variables) };
      } catch (error) {
        return { error: messageOf(error), line: failingLine(source, variables, messageOf(error)) };
      }
    },
  };
});
