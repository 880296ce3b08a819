import { join } from "node:path";
import { scratchFolder } from "../support/scratch.js";

export const FILE = "chat_template.jinja";
export const TURN = "{{ '<|im_start|>' + m.role + '\\n' + m.content + '<|im_end|>\\n' }}";
export const PROMPT = "{% if add_generation_prompt %}{{ '<|im_start|>assistant\\n' }}{% endif %}";
export const HELLO = { messages: [{ role: "user", content: "Hi" }], add_generation_prompt: true };

export const chatml = (turn = TURN, end = PROMPT) => `{% for m in messages %}${turn}{% endfor %}${end}`;
export const saved = (text) => join(scratchFolder({ [FILE]: text }), FILE);
export const ids = ({ repairs }) => repairs.map(({ id }) => id);
