// The other side of `ownProcess`. It ends when its parent does.
import { messageOf } from "../../chat/errors.ts";
import { Backend, type TokenizerSource } from "./backend.ts";
import type { Asked, Reply } from "./hosts.ts";

let backend: Backend | undefined;

async function reply({ id, question }: Asked): Promise<Reply> {
  try {
    backend ??= new Backend(JSON.parse(process.argv[2] ?? "") as TokenizerSource);
    return { id, answer: await backend.answer(question) };
  } catch (error) {
    return { id, error: messageOf(error) };
  }
}

process.on("message", (asked) => void reply(asked as Asked).then((message) => process.send?.(message)));
