import { attempt } from "../../chat/attempt.ts";
import { TemplateError } from "../../jinja/errors.ts";
import { isJsonArray, type JsonObject } from "../../jinja/json.ts";
import type { ModelFiles, TemplateCopy } from "../../model/model.ts";
import { Given } from "../body.ts";
import { settle } from "../draft.ts";
import type { Server } from "../server.ts";
import { withoutGuards } from "./guards.ts";
import { Loaded, type AddedEnds } from "./loaded.ts";
import { LlamaTemplate } from "./template.ts";

const NAME = "llama-server";

/** The server renders these as it starts, and exits if one fails. */
const START_UP: readonly (readonly [string, JsonObject[]])[] = [
  [
    "a system message and three turns",
    [
      { role: "system", content: "You are a helpful assistant" },
      { role: "user", content: "Hello" },
      { role: "assistant", content: "Hi there" },
      { role: "user", content: "How are you?" },
    ],
  ],
  ["one user message", [{ role: "user", content: "test" }]],
];

/** As it runs with its default flags. */
export const LLAMA_SERVER: Server = {
  name: NAME,
  version: "build 9222",
  tested: true,
  addedEnds,
  select(body, files) {
    const tools = body.get("tools").value;
    const forTools = isJsonArray(tools) && tools.length > 0 ? named(files, "tool_use") : undefined;
    return forTools ?? named(files, "default") ?? named(files, "tool_use");
  },
  load(copy, files) {
    const main = copy === named(files, "tool_use") ? named(files, "default") : undefined;
    if (!main) return started(copy, files);
    return new Loaded(new LlamaTemplate(copy.text, files.specialTokens), addedEnds(files), started(main, files));
  },
};

function named({ templates }: ModelFiles, name: string): TemplateCopy | undefined {
  return templates.find((copy) => copy.role === "loaded" && copy.name === name);
}

function addedEnds({ specialTokens, addsBos, addsEos }: ModelFiles): AddedEnds {
  return {
    first: addsBos ? specialTokens["bos_token"] : undefined,
    last: addsEos ? specialTokens["eos_token"] : undefined,
  };
}

function started({ text }: TemplateCopy, files: ModelFiles): Loaded {
  const loaded = new Loaded(new LlamaTemplate(withoutGuards(text), files.specialTokens), addedEnds(files));
  for (const [what, messages] of START_UP) {
    const result = attempt(() => {
      const { request, finish } = loaded.prepare(
        new Given(NAME, { messages, add_generation_prompt: false }),
        new Date(),
      );
      return finish?.(loaded.template.render(settle(request)));
    });
    if ("value" in result) continue;
    const { refusal } = result;
    // What is past chatgate's own limits may well run there.
    if (refusal instanceof TemplateError && ["limit", "unsupported"].includes(refusal.kind)) throw refusal;
    const range = refusal instanceof TemplateError ? refusal.range : undefined;
    loaded.template.stopsServer(`it fails on the server's trial of ${what}: ${refusal.message}`, range);
  }
  return loaded;
}
