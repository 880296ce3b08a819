import { expect, it } from "vitest";
import { ChatTemplate } from "../../src/chat/chat-template.ts";

const template = new ChatTemplate("{{ bos_token }}{% for m in messages %}[{{ m.content }}]{% endfor %}", {
  specialTokens: { bos_token: "<s>" },
});
const messages = [{ role: "user", content: "Hi " }];

it("lets a request's variables override the special tokens", () => {
  expect(template.render({ messages, chat_template_kwargs: { bos_token: "^" } })).toBe("^[Hi ]");
});

it("cuts the text and the spans of a prefill at the same place", () => {
  const { text, spans } = template.trace({ messages, continue_final_message: true });
  expect(text).toBe("<s>[Hi ");
  expect(spans.at(-1)).toMatchObject({ start: 4, end: 7, origin: { path: ["messages", 0, "content"] } });
});

it.each([
  [messages, 'an object with "messages"'],
  [{ messages: [] }, "is empty"],
  [{ messages, tools: ["search"] }, "tools[0] must be an object"],
  [{ messages, chat_template_kwargs: { tools: [] } }, "belongs in the request itself"],
  [{ messages, continue_final_message: true, add_generation_prompt: true }, "cannot both be set"],
  [{ messages, continue_final_message: "thinking" }, 'no "thinking" to continue'],
])("refuses the request %j", (request, problem) => {
  expect(() => template.render(request)).toThrow(problem);
});
